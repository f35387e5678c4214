from foveal.evaluation.declarations import Metric

METRICS = {
    metric.key: metric
    for metric in (
        Metric("pf", "PF", "Perceptual fidelity: 1 − LPIPS against the original.", style=".3f"),
        Metric("sf", "SF", "Semantic fidelity: the cosine of the two images' embeddings, scaled to 0–1.", style=".3f"),
        Metric("psnr", "PSNR", "Peak signal-to-noise ratio of the whole image, in decibels.", style=".1f"),
        Metric("ssim", "SSIM", "Structural similarity to the original; 1 is identical.", style=".3f"),
        Metric("roi_psnr", "ROI PSNR", "PSNR within the region of interest, in decibels.", style=".1f"),
        Metric("bytes", "Bytes", "The size of all that is sent.", "lower", style=",.0f"),
        Metric("bpp", "Bits per pixel", "The size of all that is sent, for each pixel.", "lower", style=".3f"),
        Metric("overlap", "Overlap", "The share of covered pixels under more than one patch.", "lower", style=".1%"),
        Metric("mcd", "MCD", "The mean distance between patch centres, in pixels.", style=".0f"),
        Metric("coverage", "Coverage", "The share of the background under patches.", "", style=".1%"),
        Metric("shortfall", "Shortfall", "How far coverage is below the budget.", "lower", style=".1%"),
        Metric("encode_seconds", "Encoder time", "Seconds, as if no work were shared with others.", "lower"),
        Metric("decode_seconds", "Decoder time", "Seconds, with a batch's time split evenly.", "lower"),
        Metric("roi_area", "ROI area", "The share of the image in the region of interest.", "", style=".1%"),
        Metric("cue_cv", "Cue CV", "The cue's standard deviation over its mean.", ""),
        Metric("cue_gini", "Cue Gini", "How unequal the cue's positive values are.", "", style=".3f"),
        Metric("cue_a50", "Cue A50", "The smallest share of pixels with half the cue's mass.", "", style=".3f"),
        Metric("cue_length", "Cue length", "The shift, in pixels, that halves its autocorrelation.", "", style=".1f"),
    )
}
FIDELITIES = ("pf", "sf", "psnr", "ssim")
