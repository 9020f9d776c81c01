package wrapper

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

func peekStream(mode fs.FileMode) ([]byte, error) {
	switch mode.Type() {
	case fs.ModeNamedPipe:
		return peekPipe()
	case fs.ModeSocket:
		return peekSocket()
	}
	return nil, nil
}

// largestPipe is what Linux lets a user ask for by default.
const largestPipe = 1 << 20

func peekPipe() ([]byte, error) {
	_, _ = unix.FcntlInt(0, unix.F_SETPIPE_SZ, largestPipe) // A smaller pipe only holds less.
	capacity, err := unix.FcntlInt(0, unix.F_GETPIPE_SZ, 0)
	if err != nil {
		return nil, err
	}
	size, err := awaitEnd(capacity)
	if size == 0 || err != nil {
		return nil, err
	}
	var copied [2]int
	if err := unix.Pipe2(copied[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return nil, err
	}
	defer unix.Close(copied[0])
	defer unix.Close(copied[1])
	_, _ = unix.FcntlInt(uintptr(copied[0]), unix.F_SETPIPE_SZ, capacity)
	if _, err := unix.Tee(0, copied[1], size, unix.SPLICE_F_NONBLOCK); err != nil {
		return nil, err
	}
	source := make([]byte, size)
	count, err := unix.Read(copied[0], source)
	return whole(source, count, err)
}

// peekSocket is for programs such as Node.js, whose children get a socket in the place of a pipe.
func peekSocket() ([]byte, error) {
	const usualCapacity = 128 << 10
	size, err := awaitEnd(usualCapacity)
	if size == 0 || err != nil {
		return nil, err
	}
	source := make([]byte, size)
	count, _, err := unix.Recvfrom(0, source, unix.MSG_PEEK|unix.MSG_DONTWAIT)
	return whole(source, count, err)
}

func whole(source []byte, count int, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	if count < len(source) {
		return nil, errUnfinished
	}
	return source, nil
}

// awaitEnd waits until stdin's writer has closed it, and returns how much it holds. That is
// no delay of ours, unless the writer is itself waiting for room.
func awaitEnd(capacity int) (size int, _ error) {
	const tickMs = 20
	lastGrowth := time.Now()
	for {
		request := []unix.PollFd{{Fd: 0, Events: unix.POLLRDHUP}}
		if _, err := unix.Poll(request, tickMs); err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
		held, err := unix.IoctlGetInt(0, unix.TIOCINQ)
		if err != nil || request[0].Revents != 0 {
			return held, err
		}
		if held != size {
			size = held
			lastGrowth = time.Now()
		}
		// Writes are not packed tightly, so any amount may have filled it.
		longestPause := 3 * time.Second
		if size >= capacity/2 {
			longestPause = 100 * time.Millisecond
		}
		if size > 0 && time.Since(lastGrowth) > longestPause {
			return 0, errUnfinished
		}
	}
}
