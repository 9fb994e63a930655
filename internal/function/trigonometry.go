package function

import (
	"math"

	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/types"
)

const radiansPerDegree float64 = math.Pi / 180

var errOutsideDomain = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")

func (r registry) addTrigonometry() {
	const double = types.Double
	r.add("pi", double, perRow(func(row) (float64, error) { return math.Pi, nil }))
	for name, f := range map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "cot": func(x float64) float64 { return 1 / math.Tan(x) },
		"asin": arcSine, "acos": arcCosine, "acosh": math.Acosh, "atanh": math.Atanh,
		"sind": sineOfDegrees, "cosd": cosineOfDegrees, "asind": arcSineInDegrees, "acosd": arcCosineInDegrees,
		"tand": func(x float64) float64 { return withoutNegativeZero(sineOfDegrees(x) / cosineOfDegrees(x)) },
		"cotd": func(x float64) float64 { return withoutNegativeZero(cosineOfDegrees(x) / sineOfDegrees(x)) },
	} {
		r.add(name, double, perRow(func(r row) (float64, error) {
			result := f(r.float(0))
			if math.IsNaN(result) && !math.IsNaN(r.float(0)) {
				return 0, errOutsideDomain
			}
			return result, nil
		}), double)
	}
	for name, f := range map[string]func(float64) float64{
		"atan": math.Atan, "atand": func(x float64) float64 { return inDegrees(math.Atan(x)) },
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh,
	} {
		r.add(name, double, mapFloats(f), double)
		r.markInfallible(name)
	}
	r.add("atan2", double, perRow(func(r row) (float64, error) { return math.Atan2(r.float(0), r.float(1)), nil }), double, double)
	r.add("atan2d", double, perRow(func(r row) (float64, error) { return inDegrees(math.Atan2(r.float(0), r.float(1))), nil }), double, double)
	r.add("degrees", double, perRow(func(r row) (float64, error) {
		result := r.float(0) / radiansPerDegree
		return result, checkQuotient(result, r.float(0), radiansPerDegree)
	}), double)
	r.add("radians", double, perRow(func(r row) (float64, error) {
		result := r.float(0) * radiansPerDegree
		return result, checkProduct(result, r.float(0), radiansPerDegree)
	}), double)
}

// math.Asin and math.Acos lose half their digits near 1, where the distance between nearby places is computed.

func arcSine(x float64) float64   { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }
func arcCosine(x float64) float64 { return 2 * math.Atan2(math.Sqrt(1-x), math.Sqrt(1+x)) }

// The functions of degrees are scaled by their own values at 30, 45 and 60 degrees, so that those are exact.

var (
	sine30, versine60          = math.Sin(30 * radiansPerDegree), 1 - math.Cos(60*radiansPerDegree)
	arcSineHalf, arcCosineHalf = arcSine(0.5), arcCosine(0.5)
)

func inDegrees(angle float64) float64 { return angle / (math.Pi / 4) * 45 }

func withoutNegativeZero(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

// firstQuadrant returns the angle from 0 to 90 degrees that has the same sine and cosine, but for their signs.
func firstQuadrant(degrees float64) (angle, sineSign, cosineSign float64) {
	angle, sineSign, cosineSign = math.Mod(degrees, 360), 1, 1
	if angle < 0 {
		angle, sineSign = -angle, -1
	}
	if angle > 180 {
		angle, sineSign = 360-angle, -sineSign
	}
	if angle > 90 {
		angle, cosineSign = 180-angle, -1
	}
	return angle, sineSign, cosineSign
}

func sineUpTo30(degrees float64) float64 { return math.Sin(degrees*radiansPerDegree) / sine30 / 2 }
func cosineUpTo60(degrees float64) float64 {
	return 1 - (1-math.Cos(degrees*radiansPerDegree))/versine60/2
}

func sineOfDegrees(degrees float64) float64 {
	angle, sign, _ := firstQuadrant(degrees)
	if angle <= 30 {
		return sign * sineUpTo30(angle)
	}
	return sign * cosineUpTo60(90-angle)
}

func cosineOfDegrees(degrees float64) float64 {
	angle, _, sign := firstQuadrant(degrees)
	if angle <= 60 {
		return sign * cosineUpTo60(angle)
	}
	return sign * sineUpTo30(90-angle)
}

func arcSineInDegrees(x float64) float64 {
	if math.Abs(x) <= 0.5 {
		return arcSine(x) / arcSineHalf * 30
	}
	return math.Copysign(90-arcCosineInDegrees(math.Abs(x)), x)
}

func arcCosineInDegrees(x float64) float64 {
	if x <= 0.5 {
		return 90 - arcSineInDegrees(x)
	}
	return arcCosine(x) / arcCosineHalf * 60
}
