//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	ourOutput   = workDir + "/kwhy.out"
	theirOutput = workDir + "/other.out"
)

type command []string

// cost is the wall time and the peak resident memory of a run.
type cost struct{ seconds, megabytes float64 }

func (c cost) String() string { return fmt.Sprintf("%.2f s, %.0f MB", c.seconds, c.megabytes) }

func (c command) run(output string) (cost, error) {
	out, err := os.Create(output)
	if err != nil {
		return cost{}, err
	}
	defer out.Close()
	var stderr strings.Builder
	cmd := exec.Command(c[0], c[1:]...)
	cmd.Stdout, cmd.Stderr = out, &stderr
	if c[0] == "bin/kwhy" {
		// A run that wants a temporary file then fails.
		cmd.Env = append(os.Environ(), "TMPDIR="+workDir+"/absent")
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(c, " "), err, stderr.String())
	}
	spent := cost{seconds: time.Since(start).Seconds()}
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		spent.megabytes = float64(usage.Maxrss) / 1e6
		if runtime.GOOS != "darwin" {
			spent.megabytes *= 1024
		}
	}
	return spent, nil
}

// show runs a command that is not measured.
func (c command) show() error {
	cmd := exec.Command(c[0], c[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd.Run()
}

func median(costs []cost) cost {
	var seconds, megabytes []float64
	for _, c := range costs {
		seconds, megabytes = append(seconds, c.seconds), append(megabytes, c.megabytes)
	}
	slices.Sort(seconds)
	slices.Sort(megabytes)
	return cost{seconds[len(costs)/2], megabytes[len(costs)/2]}
}
