"""The data sets on which the classifier is measured, and the part that each has played.

The defaults were tuned on the sets in TUNING, on the digits with seeds from 100 on, and on MNIST,
penbased, satimage, texture, movement_libras, segment, vehicle, iris, wine, wdbc, banana, phoneme,
pima, heart, sonar, ionosphere, twonorm, bupa, german, tic-tac-toe, dermatology, ecoli, new-thyroid,
page-blocks, yeast, four of NLTK's corpora and made-up clouds, with unbalanced versions of some.

tables.csv lists further sets, which the rule in find_tables.py chose. Only its group "tuning" was
tuned on. A method's lead is its mean gain in accuracy over a group, at one and five labels for each
class. The aim is a lead of one point over both rivals on "held out" and on "halved", and a loss
of less than two to the uncorrected rule on "unbalanced". Every look weakens a test: "halved" has
been measured twice, and the other two groups three times, first for a design that missed the aim.
Whoever tunes again should name new sets first.
"""

from pathlib import Path

TABLES = Path(__file__).with_name("tables.csv")

TUNING = [
    *("optdigits", "letter", "vowel", "led7digit", "splice", "mushroom", "housevotes", "chess"),
    *("spambase", "magic", "ring", "wisconsin", "mammographic", "crx", "saheart"),
    *("ACSF1", "ArrowHead", "GunPoint", "ItalyPowerDemand", "OSULeaf"),
    *("leaf_id_flavia", "cells", "penguins", "crabs", "bdims", "ais", "College", "ad_data"),
    *("bands", "breast", "contraceptive", "marketing", "monk-2"),
    *("Fashion-MNIST", "mfeat-fac", "mfeat-fou", "mfeat-zer", "movie_reviews", "brown"),
    *("BasicMotions", "JapaneseVowels", "hayes-roth", "tae"),
    *("Auto", "OJ", "pd_speech", "steroidogenic_toxicity", "hepatic_injury_qsar", "credit_data"),
    *("wa_churn", "two_class_dat", "parabolic", "scat", "NeuroCog", "Oslo", "Iwasaki_Big_Five"),
    *("Diabetes", "Weather", "leafshape", "midwest", "Fishing", "possum", "fastfood", "UN"),
    *("BlueJays", "SwissLabor", "Mroz", "mpg", "CreditCard"),
    # In these, some classes are much rarer than others.
    *("olive", "hpc_data", "car-good", "flare-F", "haberman", "glass6"),
    *("shuttle-c0-vs-c4", "winequality-red-4", "abalone9-18"),
    *("reuters", "PLAID", "tissue_gene_expression", "Hawks", "attrition", "mlc_churn"),
    *("email", "diamonds", "kr-vs-k-zero-one_vs_draw", "poker-8-9_vs_6"),
    "winequality-white-3_vs_7",
]
