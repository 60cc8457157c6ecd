package croupier

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var listening = regexp.MustCompile(`listening.*address\W{1,3}?([\d\[][^\s"]+)`)

// StartEngine runs the engine at program on a free port, for a test. It gets no CROUPIER_ variable, which might name a
// real store.
func StartEngine(program string, flags ...string) (address string, stop func(), err error) {
	engine := exec.Command(program, flags...)
	engine.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "CROUPIER_") })
	engine.Env = append(engine.Env, "CROUPIER_LISTEN=127.0.0.1:0")
	log, err := engine.StderrPipe()
	if err != nil {
		return "", nil, err
	}
	if err := engine.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		engine.Process.Kill()
		engine.Wait()
	}
	lastLine := ""
	for lines := bufio.NewScanner(log); lines.Scan(); {
		lastLine = lines.Text()
		if found := listening.FindStringSubmatch(lastLine); found != nil {
			// Its log must go on being read, or it would fill the pipe.
			go io.Copy(io.Discard, log)
			return found[1], stop, nil
		}
	}
	stop()
	return "", nil, fmt.Errorf("%s did not start: %s", program, lastLine)
}
