package manifest

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// errMismatch means that "expected this, found that" says it all.
var errMismatch = errors.New("wrong form")

func detail(err error) string {
	if errors.Is(err, errMismatch) {
		return ""
	}
	return ": " + err.Error()
}

// scalarName says what to write for a value that is written as one scalar.
func scalarName(target reflect.Value) (name string, isScalar bool) {
	switch target.Addr().Interface().(type) {
	case *resource.Quantity:
		return "a quantity such as 500m or 64Mi", true
	case *intstr.IntOrString:
		return "a whole number or text", true
	case *metav1.Time, *metav1.MicroTime:
		return "a time such as 2030-01-31T18:00:00Z", true
	case *[]byte:
		return "base64 text", true
	}
	switch target.Kind() {
	case reflect.String:
		return "text", true
	case reflect.Bool:
		return "true or false", true
	case reflect.Int, reflect.Int32, reflect.Int64:
		return "a whole number", true
	case reflect.Float64:
		return "a number", true
	}
	return "", false
}

var (
	looksNumeric = regexp.MustCompile(`^[-+]?[0-9][0-9_.]*$`)
	leadingZero  = regexp.MustCompile(`^[-+]?0[0-9_]+$`)
	zeroFraction = regexp.MustCompile(`^([-+]?[0-9]+)\.0{1,2}$`)
	exponentForm = regexp.MustCompile(`^[-+]?[0-9]+(\.[0-9]+)?[eE]\+?[0-9]{1,2}$`)
	// Parsing a quantity takes time and memory in proportion to its exponent.
	hugeExponent = regexp.MustCompile(`[eE][-+]?[0-9]{3,}`)
)

// setScalar reads text as the target's type, whether or not it was quoted.
func setScalar(target reflect.Value, text, path string) (err error) {
	switch value := target.Addr().Interface().(type) {
	case *resource.Quantity:
		if hugeExponent.MatchString(text) {
			return errors.New("the exponent is too large")
		}
		if *value, err = resource.ParseQuantity(strings.TrimSpace(text)); err != nil {
			return errMismatch
		}
	case *intstr.IntOrString:
		if !looksNumeric.MatchString(text) {
			*value = intstr.FromString(text)
			return nil
		}
		number, err := parseInt(text, 32, path)
		*value = intstr.FromInt32(int32(number))
		return err
	case *metav1.Time:
		value.Time, err = parseTime(text)
	case *metav1.MicroTime:
		value.Time, err = parseTime(text)
	case *[]byte:
		if *value, err = base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), "")); err != nil {
			return errMismatch
		}
	default:
		return setBasic(target, text, path)
	}
	return err
}

func setBasic(target reflect.Value, text, path string) error {
	switch target.Kind() {
	case reflect.String:
		target.SetString(text)
	case reflect.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on", "y":
			target.SetBool(true)
		case "false", "no", "off", "n":
			target.SetBool(false)
		default:
			return errMismatch
		}
	case reflect.Float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return errMismatch
		}
		target.SetFloat(number)
	default:
		number, err := parseInt(text, target.Type().Bits(), path)
		if err != nil {
			return err
		}
		target.SetInt(number)
	}
	return nil
}

func parseInt(text string, bits int, path string) (int64, error) {
	if match := zeroFraction.FindStringSubmatch(text); match != nil {
		text = match[1]
	} else if exponentForm.MatchString(text) {
		// Helm writes large numbers this way. Beyond 2^53 it has already lost digits.
		if number, _ := strconv.ParseFloat(text, 64); math.Abs(number) < 1<<53 {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	// kubectl reads 0644 as octal, which is meant for a file's mode and for nothing else.
	if leadingZero.MatchString(text) && len(strings.TrimLeft(text, "+-0")) > 0 && !strings.HasSuffix(strings.ToLower(path), "mode") {
		return 0, errors.New("a leading zero means octal in YAML; remove it")
	}
	number, err := strconv.ParseInt(text, 0, bits)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("it does not fit in %d bits", bits)
	} else if err != nil {
		return 0, errMismatch
	}
	return number, nil
}

func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}, errMismatch
	}
	return parsed, nil
}
