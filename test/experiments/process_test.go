package experiments

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/stretchr/testify/require"
)

// process is a server that can be killed and started again, on the same address.
type process struct {
	c             *cluster
	name, address string
	command       func() *exec.Cmd
	running       *exec.Cmd
	exited        chan struct{}
}

// launch starts a server whose output goes to NAME.log.
func (c *cluster) launch(name, address string, command func() *exec.Cmd) *process {
	p := &process{c: c, name: name, address: address, command: command}
	c.b.Cleanup(p.kill)
	p.start()
	return p
}

// start does nothing to one that is alive.
func (p *process) start() {
	if p.alive() {
		return
	}
	log, err := os.OpenFile(filepath.Join(p.c.admin, p.name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(p.c.b, err)
	defer log.Close()
	cmd, exited := p.command(), make(chan struct{})
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(p.c.b, cmd.Start())
	p.running, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	p.c.awaitListener(p.address)
}

func (p *process) pid() int { return p.running.Process.Pid }

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.running != nil
	}
}

func (p *process) signal(s syscall.Signal) {
	require.NoError(p.c.b, p.running.Process.Signal(s), p.name)
}

func (p *process) kill() {
	if p.alive() {
		_ = p.running.Process.Kill()
		<-p.exited
	}
}
