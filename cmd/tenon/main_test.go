package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// asCommand makes the test binary behave as tenon, so that tests see real streams, signals and exit statuses.
const asCommand = "TENON_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == "" {
		os.Exit(m.Run())
	}
	main()
}

func tenon(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	command := exec.CommandContext(t.Context(), self, args...)
	command.Env = append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0")
	return command
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, command *exec.Cmd) (stdout, stderr string, status int) {
	t.Helper()
	var out, messages bytes.Buffer
	command.Stdout, command.Stderr = &out, &messages
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), messages.String(), command.ProcessState.ExitCode()
}

func sampleFiles(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, text := range map[string]string{
		"a.csv":           "k,x\n1,one\n2,two\n",
		"other/a.csv":     "k,y\n2,deux\n",
		"Mixed.Case.csv":  "k\n7\n",
		"year=2025/p.csv": "k\n8\n",
		"ragged.csv":      "k,x\n1,2\n3,4,5\n",
		"script.sql":      "\uFEFFcreate table t (n int);\r\ninsert into t values (1), (2);\r\n",
		"broken.sql":      "select 1 as one;\nselect missing\nfrom a;\nselect 2;\n",
	} {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func TestCommand(t *testing.T) {
	dir := sampleFiles(t)
	for _, c := range []struct {
		name   string
		args   []string
		stdin  string
		stdout string
		stderr string // a regular expression for the whole
		status int
	}{
		{name: "aligned", args: []string{"a.csv", "-c", "select * from a order by k"},
			stdout: " k |  x  \n---+-----\n 1 | one\n 2 | two\n(2 rows)\n\n"},
		{name: "named file on three nodes",
			args:   []string{"a.csv", "b=other/a.csv", "--csv", "--nodes", "3", "--threads", "2", "-c", "select * from a left join b using (k) order by k"},
			stdout: "k,x,y\n1,one,\n2,two,deux\n"},
		{name: "stems", args: []string{"Mixed.Case.csv", "year=2025/p.csv", "--csv", "-c", `select * from "Mixed.Case", "mixed.case" m, p`},
			stdout: "k,k,k\n7,7,8\n"},
		{name: "quoted glob", args: []string{"t=[Ma]*.csv", "--csv", "-c", "select sum(k) from t"}, stdout: "sum\n10\n"},
		{name: "json", args: []string{"--json", "-c", "select 1 as a, 'x' as a; select 1 where false"},
			stdout: "[{\"a\":1,\"a_1\":\"x\"}]\n[]\n"},
		{name: "sources in order", args: []string{"--csv", "-c", "set enable_nestloop = off", "-f", "script.sql", "-f", "-", "-c", "select sum(n), 'a,b' as b from t"},
			stdin: "insert into t values (4)", stdout: "sum,b\n7,\"a,b\"\n", stderr: "SET\nCREATE TABLE\nINSERT 0 2\nINSERT 0 1\n"},
		{name: "stdin", args: []string{"--csv"}, stdin: "select 1 as one;", stdout: "one\n1\n"},
		{name: "no SQL at all"},
		{name: "notice", args: []string{"-c", "drop table if exists t"}, stderr: `NOTICE:  table "t" does not exist, skipping\nDROP TABLE\n`},

		{name: "error stops the script", args: []string{"a.csv", "--csv", "-f", "broken.sql", "-c", "select 3"}, status: 1, stdout: "one\n1\n",
			stderr: `ERROR:  column "missing" does not exist \(SQLSTATE 42703\)\nLINE 2: select missing\n {15}\^\n`},
		{name: "failed result prints nothing", args: []string{"a.csv", "--json", "-c", "select 1 / (k - 2) from a"}, status: 1,
			stderr: `ERROR:  division by zero \(SQLSTATE 22012\)\n`},
		{name: "missing file, unused", args: []string{"gone.csv", "-c", "select 1"}, status: 1, stderr: `ERROR:  .*"gone.csv".*58P01\)\n`},
		{name: "missing script", args: []string{"-f", "gone.sql"}, status: 1, stderr: `ERROR:  .*"gone.sql".*58P01\)\n`},
		{name: "malformed file", args: []string{"ragged.csv", "-c", "select * from ragged"}, status: 1, stderr: `ERROR:  .*(ragged.csv.*line 3|line 3.*ragged.csv).*`},
		{name: "memory limit", args: []string{"--memory-limit", "2MB", "-c", "create table t as select g * 1000000007::bigint from generate_series(1, 9000000) g"},
			status: 1, stderr: `ERROR:  .*53200.*`},

		{name: "one name twice", args: []string{"a.csv", "other/a.csv"}, status: 2, stderr: `tenon: .*both be table "a".*NAME=FILE.*`},
		{name: "no name", args: []string{"=a.csv"}, status: 2, stderr: `tenon: .*NAME=FILE.*`},
		{name: "unknown flag", args: []string{"--fast"}, status: 2, stderr: `tenon: .*--fast.*--help.*`},
		{name: "two formats", args: []string{"--csv", "--json"}, status: 2, stderr: `tenon: .*csv.*json.*`},
		{name: "no nodes", args: []string{"--nodes", "0"}, status: 2, stderr: `tenon: .*--nodes.*from 1 to.*`},
		{name: "bad threads", args: []string{"--threads", "many"}, status: 2, stderr: `tenon: .*--threads.*`},
		{name: "bad size", args: []string{"--memory-limit", "lots"}, status: 2, stderr: `tenon: .*--memory-limit.*`},
		{name: "no SQL after -c", args: []string{"-c"}, status: 2, stderr: `tenon: .*argument.*`},
		{name: "demo with arguments", args: []string{"demo", "a.csv"}, status: 2, stderr: `tenon: .*`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			command := tenon(t, c.args...)
			command.Dir, command.Stdin = dir, strings.NewReader(c.stdin)
			stdout, stderr, status := output(t, command)
			if stdout != c.stdout || status != c.status || !regexp.MustCompile(`(?s)^`+c.stderr+`$`).MatchString(stderr) {
				t.Errorf("status %d, stdout %q, stderr %q\nwant %d, %q, %q", status, stdout, stderr, c.status, c.stdout, c.stderr)
			}
		})
	}
}

func TestHelpAndVersion(t *testing.T) {
	for flag, want := range map[string]string{"--help": "Examples:\n  tenon ", "--version": "tenon version "} {
		if stdout, _, status := output(t, tenon(t, flag)); status != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%s: status %d, stdout %q", flag, status, stdout)
		}
	}
}

func TestExampleFiles(t *testing.T) {
	command := tenon(t, "orders.csv", "products.csv", "warehouses.csv", "--json", "-c", `
		select region, sum(quantity * price) as revenue
		from orders join products using (product_id) join warehouses using (warehouse_id) group by 1 order by 1`)
	command.Dir = "../../examples"
	stdout, stderr, _ := output(t, command)
	type row struct {
		Region  string
		Revenue float64
	}
	var rows []row
	if err := json.Unmarshal([]byte(stdout), &rows); err != nil || len(rows) != 2 || [2]row(rows) != [2]row{{"north", 247.8}, {"west", 827.4}} {
		t.Errorf("got %s%s: %v", stdout, stderr, err)
	}
}

// Each stop of the tour must show the streams that its words promise.
func TestDemo(t *testing.T) {
	stdout, stderr, status := output(t, tenon(t, "demo"))
	stops := regexp.MustCompile(`(?m)^-- \d\. `).Split(stdout, -1)[1:]
	if status != 0 || stderr != "" || len(stops) != 5 {
		t.Fatalf("status %d, %d stops, stderr %q", status, len(stops), stderr)
	}
	for i, want := range []struct {
		redistribute, broadcast int
		row                     string
	}{
		{0, 0, `  10000\n`}, {1, 0, ` 100000 \| +90000\n`}, {0, 1, `revenue`}, {0, 0, `Quarry +\| +0\n Rail Yard`}, {0, 0, `\| +\d\d\.\d{3}%\n`},
	} {
		streams := func(kind string) int { return strings.Count(stops[i], "->  Streaming(type: "+kind) }
		if streams("REDISTRIBUTE") != want.redistribute || streams("BROADCAST") != want.broadcast || !regexp.MustCompile(want.row).MatchString(stops[i]) {
			t.Errorf("want %+v in:\n%s", want, stops[i])
		}
	}
}

// startEndless returns a command that has begun to print a result too long to finish.
func startEndless(t *testing.T, format ...string) (command *exec.Cmd, stdout io.ReadCloser, stderr *bytes.Buffer) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix signals")
	}
	command, stderr = tenon(t, append(format, "-c", "select * from generate_series(1, 1000000000000)")...), new(bytes.Buffer)
	command.Stderr = stderr
	stdout, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return command, stdout, stderr
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	for _, format := range [][]string{nil, {"--csv"}, {"--json"}} {
		command, stdout, stderr := startEndless(t, format...)
		must(t, stdout.Close())
		if err := command.Wait(); err != nil || stderr.Len() > 0 {
			t.Errorf("%v: %v, stderr %q", format, err, stderr)
		}
	}
}

func TestInterruptCancels(t *testing.T) {
	command, stdout, stderr := startEndless(t, "--csv")
	must(t, command.Process.Signal(os.Interrupt))
	_, err := io.Copy(io.Discard, stdout)
	must(t, err)
	err = command.Wait()
	if want := "ERROR:  canceling statement due to user request (SQLSTATE 57014)\n"; command.ProcessState.ExitCode() != 1 || stderr.String() != want {
		t.Errorf("%v, stderr %q", err, stderr)
	}
}
