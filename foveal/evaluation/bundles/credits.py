"""Whose work a run rests on, by the names of kinds of run, methods, decoders and metrics."""

from collections.abc import Collection

CREDITS = {
    "D. Seychell, An Efficient Saliency Driven Approach for Image Manipulation, PhD thesis, University of Malta, "
    "2021.": ("saliency", "object-rank", "manipulate", "sara"),
    "F. Villata, Semantic Transfer of Images through Terrestrial and Non-terrestrial Networks Leveraging Generative "
    "AI, master's thesis, Politecnico di Torino, 2026.": ("roi-rank", "reconstruct", "segment"),
    "SPIFF, on which the patch scheme builds: Palena et al., INFOCOM 2026.": ("overlap",),
    "The saliency map: Itti, Koch and Niebur, IEEE TPAMI 1998.": ("itti", "cue:saliency", "cue:mix"),
    "The spectral residual: Hou and Zhang, CVPR 2007.": ("spectral-residual",),
    "Inpainting by fast marching: Telea 2004.": ("telea",),
    "Navier–Stokes inpainting: Bertalmío, Bertozzi and Sapiro 2001.": ("navier-stokes",),
    "LPIPS: Zhang, Isola, Efros, Shechtman and Wang, CVPR 2018.": ("pf",),
    "SSIM: Wang, Bovik, Sheikh and Simoncelli 2004.": ("ssim",),
    "The weighted F-measure: Margolin et al. 2014.": ("weighted_f",),
    "The S-measure: Fan et al. 2017.": ("s_measure",),
    "The E-measure: Fan et al. 2018.": ("max_e",),
    "SOR: Siris et al. 2020.": ("sor",),
    "SA-SOR: Liu et al. 2021.": ("sa_sor",),
}


def credits_for(used: Collection[str]) -> list[str]:
    return [credit for credit, names in CREDITS.items() if any(name in used for name in names)]
