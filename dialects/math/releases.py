"""How older releases wrote the math dialect."""

from conversion.releases import Spellings

SPELLINGS = Spellings()

SPELLINGS.introduce(13, "math", "expm1 log1p")
SPELLINGS.introduce(14, "math", "ctlz ctpop cttz erf")
SPELLINGS.introduce(15, "math", "round tan")
SPELLINGS.introduce(16, "math", "absi cbrt fpowi ipowi roundeven trunc")
SPELLINGS.introduce(18, "math", "acos acosh asin asinh atanh cosh sinh")
SPELLINGS.introduce(21, "math", "erfc isfinite isinf isnan isnormal")
SPELLINGS.introduce(22, "math", "clampf sincos")

SPELLINGS.move_from_std(
    13, "math", "atan atan2 cos exp exp2 log log10 log2 powf rsqrt sin sqrt tanh"
)
SPELLINGS.move_from_std(14, "math", "copysign absf ceil=ceilf floor=floorf fma=fmaf")

SPELLINGS.rename("math.absf", "math.abs", 15, since=14)

SPELLINGS.add_attribute(16, "fastmath", "math.*")
