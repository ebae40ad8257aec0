package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"kwhy.dev/kwhy/loader"
	"kwhy.dev/kwhy/loader/render/internal/budget"
	"kwhy.dev/kwhy/loader/snapshot"
)

var errPastRepository = errors.New("it lies outside the repository")

// View is one render's use of a Space. It is not safe for concurrent use.
type View struct {
	*Space
	Budget *budget.Budget
	Reader loader.Reader
	// Repository, if set, is the folder that reads may not leave.
	Repository string
	// Used gathers the files that were read.
	Used map[string]bool
	// Problems gathers what went wrong without failing the render.
	Problems []snapshot.Problem
}

// ReadFile reads a file, and records that it was used.
func (v *View) ReadFile(name string) ([]byte, error) {
	resolved, err := v.Resolve(name)
	if err != nil {
		return nil, err
	}
	if v.Repository != "" && !Within(v.Repository, resolved) {
		return nil, errPastRepository
	}
	file, err := v.open(resolved)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, cause(err)
	}
	if err := v.Budget.Reserve(1, info.Size()); err != nil {
		return nil, err
	}
	text := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := text.ReadFrom(file); err != nil {
		return nil, cause(err)
	}
	v.Used[name], v.Used[resolved] = true, true
	return text.Bytes(), v.Budget.Spend(1)
}

// Unreadable makes the error about a file that could not be read.
func (s *Space) Unreadable(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return Errorf(snapshot.Origin{File: s.Display(name)}, "there is no such file")
	}
	return Errorf(snapshot.Origin{File: s.Display(name)}, "cannot be read: %w", err)
}

// Warnf records a problem that does not fail the render.
func (v *View) Warnf(at snapshot.Origin, format string, args ...any) {
	v.Problems = append(v.Problems, snapshot.Problem{File: at.File, Line: at.Line, Message: fmt.Sprintf(format, args...)})
}

// Error is a failure with the place that caused it.
type Error struct {
	At  snapshot.Origin
	Err error
}

// Errorf makes an Error.
func Errorf(at snapshot.Origin, format string, args ...any) error {
	return &Error{At: at, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return e.At.String() + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

var (
	yamlLine   = regexp.MustCompile(`yaml: (?:unmarshal errors:\s*)?line (\d+): (.*)`)
	yamlQuoted = regexp.MustCompile(" `.*`|: map\\[.*|: \\[\\]interface .*")
	goTypes    = regexp.MustCompile(`(?s)^.*cannot unmarshal (\S+) into Go (?:struct field \S*?\.(\S+)|value) of type .*`)
)

// YAMLError locates an error of a YAML library in a file, without the values that it may quote.
func YAMLError(file string, err error) error {
	at, message := snapshot.Origin{File: file}, err.Error()
	if match := yamlLine.FindStringSubmatch(message); match != nil {
		at.Line, _ = strconv.Atoi(match[1])
		message = match[2]
	} else if match := goTypes.FindStringSubmatch(message); match != nil {
		message = strings.TrimPrefix(match[2]+": a value of type "+match[1]+" does not belong here", ": ")
	} else if _, rest, found := strings.Cut(message, "yaml: "); found {
		message = strings.TrimPrefix(rest, "error converting YAML to JSON: yaml: ")
	}
	return Errorf(at, "%s", yamlQuoted.ReplaceAllString(message, ""))
}

// LineOf gives the first line that holds a text outside a comment, or 0.
func LineOf(content []byte, text string) int {
	number, partial := 0, 0
	for line := range strings.Lines(string(content)) {
		number++
		line, _, _ = strings.Cut(" "+line, " #")
		if text == "" || !strings.Contains(line, text) {
			continue
		}
		// A whole value beats a part of another, as "base" does "../database".
		if before, whole := strings.CutSuffix(strings.TrimRight(line, " \t\r\n\"'"), text); whole && strings.ContainsAny(before[max(len(before)-1, 0):], ` "'`) {
			return number
		}
		if partial == 0 {
			partial = number
		}
	}
	return partial
}

var credentials = regexp.MustCompile(`(://)[^/@\s]*@|\?.*`)

// WithoutCredentials gives a URL without its user, password and query, any of which may be a token.
func WithoutCredentials(url string) string { return credentials.ReplaceAllString(url, "$1") }
