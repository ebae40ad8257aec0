package mask

import (
	"regexp"
	"strings"
	"sync"
)

// phrase is a fixed wording around a secret, which is the pattern's last group. A group before it must be a secret name.
type phrase struct {
	// needles spare the search: the text holds one of them wherever the pattern matches.
	needles []string
	pattern func() *regexp.Regexp
}

func phraseOf(pattern string, needles ...string) phrase {
	return phrase{needles, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

const (
	argument  = `["']?([^\s"'\\;|&]+)`
	sqlString = `N?'((?:[^'\n]|'')+)'`
)

var phrases = []phrase{
	phraseOf(`(?i)\bpassword `+sqlString, "PASSWORD '", "password '"),
	phraseOf(`(?i)\bidentified (?:with \w+ )?by `+sqlString, "IDENTIFIED ", "identified "),
	phraseOf(`\blogin \S+\s+password (\S+)`, "machine "),
	phraseOf(`jdbc:oracle:\w+:\w+/([^@\s]+)@`, "jdbc:oracle:"),
	phraseOf(`\(["']([\w.-]+)["'], ?["']([^"'\n]+)["']\)`, `')`, `")`),
	phraseOf(`<(?:name|key)>([\w.-]+)</\w+>\s*<(?:value|string)>([^<]+)`, "</name>", "</key>"),
	phraseOf(`(?i)authorization["']?:? ["']?(?:bearer|basic|token|apikey) ([\w.+/=~-]+)`, "uthorization: ", `uthorization "`),
	phraseOf(`_header ([\w-]+) `+argument, "_header "),
	phraseOf(`(?i)[?&](?:sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=-]{8,})`, "sig=", "ignature="),
	phraseOf(`(\$(?:2[aby]|apr1|argon2\w+|[156y]|pbkdf2[\w-]*|scrypt)\$[\w$./+=,-]{16,})`, "$"),
	phraseOf(`(SCRAM-SHA-256\$[\w$:/+=]{16,})`, "SCRAM-SHA-256$"),
	phraseOf(`"(md5[0-9a-f]{32})"`, `"md5`),
	phraseOf(`api\.telegram\.org/bot\d+:([\w-]+)`, "api.telegram.org"),
	phraseOf(`stats auth [^:\s]+:(\S+)`, "stats auth "),
	phraseOf(`--user[ =]["']?[A-Za-z][^:\s]*:`+argument, "curl "),
	phraseOf(`-pass\w* pass:`+argument, " pass:"),
	phraseOf(` -(?:src|dest)?(?:store|key)pass `+argument, "pass "),
	phraseOf(`echo (?:-n )?`+argument+`["']? *\|[^|\n]*--password-stdin`, "--password-stdin"),
	phraseOf(`rabbitmqctl (?:add_user|change_password) \S+ `+argument, "rabbitmqctl "),
	phraseOf(`mc (?:alias set|config host add) \S+ \S+ \S+ `+argument, "mc alias ", "mc config "),
}

func (s *scan) phrases() {
	for _, phrase := range phrases {
		if !s.containsAny(phrase.needles) {
			continue
		}
		for _, match := range phrase.pattern().FindAllStringSubmatchIndex(s.text, -1) {
			if named := len(match) > 4; !named || secretName(s.text[match[2]:match[3]]) {
				s.hide(match[len(match)-2], match[len(match)-1])
			}
		}
	}
}

func (s *scan) containsAny(needles []string) bool {
	for _, needle := range needles {
		if strings.Contains(s.text, needle) {
			return true
		}
	}
	return false
}
