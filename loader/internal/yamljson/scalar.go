package yamljson

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// appendPlain writes an unquoted scalar with the type that kubectl gives it, which is that of YAML 1.1.
func appendPlain[Text string | []byte](out []byte, text Text) []byte {
	switch string(text) {
	case "", "~", "null", "Null", "NULL":
		return append(out, "null"...)
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return append(out, "true"...)
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return append(out, "false"...)
	}
	if mayBeNumber(text) {
		if withNumber, ok := appendNumber(out, string(text)); ok {
			return withNumber
		}
	}
	return appendString(out, text)
}

// mayBeNumber rules out most addresses, times and ids, which start like numbers, before the slow test.
func mayBeNumber[Text string | []byte](text Text) bool {
	if c := text[0]; (c < '0' || c > '9') && c != '-' && c != '+' && c != '.' {
		return false
	}
	dots := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.':
			dots++
		case c == '-' && i > 0 && text[i-1] != 'e' && text[i-1] != 'E' && text[i-1] != '_', c == ':':
			return false
		}
	}
	return dots < 2
}

var floatPattern = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

func appendNumber(out []byte, text string) ([]byte, bool) {
	text = strings.ReplaceAll(text, "_", "")
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.AppendInt(out, n, 10), true
	}
	if n, err := strconv.ParseUint(text, 0, 64); err == nil {
		return strconv.AppendUint(out, n, 10), true
	}
	if !floatPattern.MatchString(text) {
		return out, false
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return out, false
	}
	if size := math.Abs(number); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(out, number, 'e', -1, 64), true
	}
	return strconv.AppendFloat(out, number, 'f', -1, 64), true
}

func appendString[Text string | []byte](out []byte, text Text) []byte {
	return append(appendEscaped(append(out, '"'), text), '"')
}

func appendEscaped[Text string | []byte](out []byte, text Text) []byte {
	const hex = "0123456789abcdef"
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, start = append(out, text[start:i]...), i+1
		switch c {
		case '"', '\\':
			out = append(out, '\\', c)
		case '\n':
			out = append(out, `\n`...)
		case '\r':
			out = append(out, `\r`...)
		case '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
		}
	}
	return append(out, text[start:]...)
}
