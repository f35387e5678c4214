"""What the kinds of run that work on saliency maps share: the maps, uploads and the learned predictor."""
