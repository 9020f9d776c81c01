package store

import (
	"encoding/binary"
	"strings"
)

// Redis keeps an attempt in two sorted sets, ordered by their members' bytes. Its user's
// set holds the record too, so that a page of jobs is one read.

const timeSize = 8

// sortable writes a time so that bytes compare as times do.
func sortable(seconds int64) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(seconds)^1<<63))
}

func fromSortable(text string) int64 {
	return int64(binary.BigEndian.Uint64([]byte(text[:timeSize])) ^ 1<<63)
}

// identity is the same for every account of one attempt.
func (a attempt) identity() string {
	return a.id + "\x00" + sortable(a.started) + withoutZeros(a.user) + "\x00"
}

// indexEntry is the member of the set of all attempts.
func (a attempt) indexEntry() string { return a.identity() + sortable(a.ended) + a.user }

func parseIndexEntry(entry string) (a attempt, err error) {
	id, rest, _ := strings.Cut(entry, "\x00")
	if len(rest) < timeSize {
		return a, errDamaged
	}
	_, tail, _ := strings.Cut(rest[timeSize:], "\x00")
	if len(tail) < timeSize {
		return a, errDamaged
	}
	return attempt{id: id, started: fromSortable(rest), ended: fromSortable(tail), user: tail[timeSize:]}, nil
}

// place is how the member of the user's set begins; the record follows.
func (a attempt) place() string { return sortable(a.ended) + a.id + "\x00" + sortable(a.started) }

func parseMember(user, member string) (a attempt, err error) {
	id, rest, _ := strings.Cut(member[min(timeSize, len(member)):], "\x00")
	if len(rest) < timeSize {
		return a, errDamaged
	}
	return attempt{user: user, id: id, ended: fromSortable(member), started: fromSortable(rest), record: rest[timeSize:]}, nil
}

// afterAll sorts behind all that begins with a text, and before all else that is larger.
func afterAll(start string) string {
	end := []byte(start)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return string(end)
}
