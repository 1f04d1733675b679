"""How a record starts, in the forms that the scanner reads. Each is a fragment of a regular expression."""

DATE = r"(?:(?:0?[1-9]|1[0-2])/[0-3]?\d(?:/\d\d(?:\d\d)?)? |\d{4}-[01]\d-[0-3]\d[ T])"
TIME = r"\d\d?:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
EPOCH = r"(?:(?:[12]\d|9)\d{8}(?:\.\d{1,9})?|\((?:[12]\d|9)\d{8}\))"
JOB = r"\(-?\d{1,10}\.-?\d{1,10}\.-?\d{1,10}\)"
FIELD = r"(?:\((?:fd|pid|tid|cid|bt):\w|\(D_[A-Z]|\([\d?]{1,10}\.[\d?]{1,10}\) \(\d)"
"""The start of what only HTCondor writes after a time."""
