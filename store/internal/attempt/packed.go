package attempt

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"time"

	"jobcoach/internal/job"
)

// A past job is packed, because there are millions: JSON would take four times the
// room, and as much longer to read.

// packedFields is the format: each field in turn, with no names. A new field goes
// at the end, where an older record simply lacks it.
func packedFields(j *job.Job) []any {
	return []any{
		&j.ID, &j.Serial, &j.Cluster, &j.User, &j.Name, (*string)(&j.State), &j.Account, &j.Queue, &j.QOS, &j.Reservation,
		&j.Nodes, &j.Submit, &j.Start, &j.End, &j.Cores, &j.CoresAsked, &j.GPUs, (*float64)(&j.TimeLimit), (*int64)(&j.Mem),
		&j.Elapsed.Known, (*float64)(&j.Elapsed.Value), &j.CPU.Known, (*float64)(&j.CPU.Value),
		(*int64)(&j.MemPeak), (*int64)(&j.VMemPeak), &j.GPUsUsed.Known, &j.GPUsUsed.Value, &j.Profile,
		&j.FirstNodeOnly, &j.Interactive, &j.NoRerun, &j.Restarts, &j.Work, &j.Script, (*int64)(&j.MemUneven),
		&j.ZoneAssumed, (*int64)(&j.MemPeakFloor), &j.Layout, &j.Hosts.Cores, (*int64)(&j.Hosts.Mem),
		(*string)(&j.SchedulerState), &j.KilledStep, &j.ThreadsPerCore, &j.MemHasCache, (*string)(&j.MemSource),
		(*string)(&j.Doubts.CPU), (*string)(&j.Doubts.Mem), &j.StaysOnFirstNode, &j.Confined.Known, &j.Confined.Value,
		&j.SharesGPUs, (*float64)(&j.CPULimit),
		&j.ExitCode, &j.Signal, &j.FailedStep, &j.Failure,
		&j.GPUDevices, &j.GPUType, &j.Billing,
		&j.Original.Cores, (*int64)(&j.Original.Mem), (*float64)(&j.Original.TimeLimit),
	}
}

// ErrDamaged says that a record cannot be read.
var ErrDamaged = errors.New("its record is damaged")

// pack writes a field as a varint, which for a text is its length.
func pack(record []byte, j *job.Job) []byte {
	for _, field := range packedFields(j) {
		number, text := flatten(field)
		record = append(binary.AppendVarint(record, number+int64(len(text))), text...)
	}
	return record
}

// flatten returns zero values for a field that is unknown.
func flatten(field any) (number int64, text string) {
	switch f := field.(type) {
	case *string:
		text = *f
	case *[]string:
		text = strings.Join(*f, ",")
	case **job.Profile:
		if data, err := json.Marshal(*f); *f != nil && err == nil {
			text = string(data)
		}
	case **job.Failure:
		if *f != nil {
			data, _ := json.Marshal(*f) // It has only texts and numbers.
			text = string(data)
		}
	case *[]job.GPUDevice:
		if len(*f) > 0 {
			data, _ := json.Marshal(*f) // A figure that is no number leaves the devices unknown.
			text = string(data)
		}
	case *int:
		number = int64(*f)
	case *int64:
		number = *f
	case *float64:
		number = int64(math.Round(*f * thousandths))
	case *bool:
		if *f {
			number = 1
		}
	case *time.Time:
		if !f.IsZero() {
			number = f.Unix()
		}
	}
	return number, text
}

// thousandths keep a fraction as finely as any scheduler gives it.
const thousandths = 1000

// NewList has room for an array's running tasks, so that adding them does not copy all that have ended.
func NewList(length int) []job.Job { return make([]job.Job, length, length+length/32) }

// Unpack reads a packed record.
func Unpack(record []byte, j *job.Job) error { return unpack(record, j, packedFields(j)) }

// Unpacker is Unpack for many records, with one list of the fields.
func Unpacker() func(record []byte, j *job.Job) error {
	var read job.Job
	fields := packedFields(&read)
	return func(record []byte, j *job.Job) error {
		err := unpack(record, &read, fields)
		*j = read
		return err
	}
}

func unpack(record []byte, j *job.Job, fields []any) error {
	// The job's texts are all cut from this one copy.
	whole := string(record)
	at := 0
	*j = job.Job{}
	for _, field := range fields {
		if at == len(record) && at > 0 {
			break
		}
		number, size := binary.Varint(record[at:])
		at += size
		if size <= 0 {
			return ErrDamaged
		}
		if setNumber(field, number) {
			continue
		}
		if number < 0 || number > int64(len(record)-at) {
			return ErrDamaged
		}
		at += int(number)
		if number > 0 && setText(field, whole[at-int(number):at]) != nil {
			return ErrDamaged
		}
	}
	return nil
}

func setNumber(field any, number int64) bool {
	switch f := field.(type) {
	case *int:
		*f = int(number)
	case *int64:
		*f = number
	case *float64:
		*f = float64(number) / thousandths
	case *bool:
		*f = number != 0
	case *time.Time:
		if number != 0 {
			*f = time.Unix(number, 0).UTC()
		}
	default:
		return false
	}
	return true
}

func setText(field any, text string) error {
	switch f := field.(type) {
	case *string:
		*f = text
	case *[]string:
		*f = strings.Split(text, ",")
	case **job.Profile:
		var profile job.Profile
		*f = &profile
		return json.Unmarshal([]byte(text), &profile)
	case **job.Failure:
		*f = &job.Failure{}
		return json.Unmarshal([]byte(text), *f)
	case *[]job.GPUDevice:
		var devices []job.GPUDevice
		err := json.Unmarshal([]byte(text), &devices)
		*f = devices
		return err
	}
	return nil
}
