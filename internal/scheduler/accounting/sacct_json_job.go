package accounting

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"jobcoach/internal/scheduler/slurm"
	"jobcoach/internal/text"
)

// jsonJob is a job as any release from 21.08 on writes it. It is turned into
// the rows that sacct would have printed, so that both mean the same.
type jsonJob struct {
	ID                                                  jsonNumber `json:"job_id"`
	Name, User, Account, Partition, QOS, Cluster, Nodes jsonText
	Association                                         struct{ User jsonText }
	Reservation                                         struct{ Name any }
	Comment                                             struct{ Administrator, Job jsonText }
	State                                               struct{ Current jsonText }
	NodeCount                                           jsonNumber `json:"allocation_nodes"`
	Array                                               struct {
		ID    jsonNumber `json:"job_id"`
		Task  jsonNumber `json:"task_id"`
		Tasks jsonText   `json:"task"`
	}
	Het struct {
		ID     jsonNumber `json:"job_id"`
		Offset jsonNumber `json:"job_offset"`
	}
	Required struct {
		CPUs       jsonNumber
		MemPerCPU  jsonNumber `json:"memory_per_cpu"`
		MemPerNode jsonNumber `json:"memory_per_node"`
	}
	Exit  jsonExit `json:"exit_code"`
	Time  *jsonTimes
	TRES  struct{ Allocated, Requested jsonResources }
	Steps []jsonStep
}

type jsonStep struct {
	Step  struct{ ID jsonText }
	State jsonText
	Exit  jsonExit `json:"exit_code"`
	Tasks struct{ Count jsonNumber }
	Time  jsonTimes
	// A step's "requested" is what it used, which the table calls TRESUsageIn.
	TRES struct {
		Allocated jsonResources
		Requested struct{ Max, Total jsonResources }
	}
}

// jsonExit has the signal's number as signal_id until 23.02, and as id from then on.
type jsonExit struct {
	Code   jsonNumber `json:"return_code"`
	Signal struct {
		ID    jsonNumber
		OldID jsonNumber `json:"signal_id"`
	}
}

func (e jsonExit) String() string {
	if signal := cmp.Or(e.Signal.ID, e.Signal.OldID); signal.isPositive() {
		return "0:" + string(signal)
	}
	return string(cmp.Or(e.Code, "0")) + ":0"
}

type jsonTimes struct {
	Submission, Start, End, Elapsed, Limit jsonNumber
	Total                                  *struct{ Seconds, Microseconds uint64 }
}

// jsonNumber is a number as sacct's table has it. In JSON it is null, bare, or
// from 23.02 on {"set", "infinite", "number"}.
type jsonNumber string

func (n *jsonNumber) UnmarshalJSON(data []byte) error {
	const noValue, infinite = "4294967294", "4294967295"
	if data[0] == '{' {
		wrapped, err := text.FromJSON[struct {
			Set, Infinite bool
			Number        json.Number
		}](data)
		if err != nil {
			return err
		}
		data = []byte(wrapped.Number)
		if wrapped.Infinite {
			data = []byte(infinite)
		} else if !wrapped.Set {
			data = nil
		}
	}
	switch s := strings.Trim(string(data), `"`); {
	case s == infinite:
		*n = "UNLIMITED"
	case s != "null" && s != noValue && !strings.HasPrefix(s, "-"):
		*n = jsonNumber(s)
	}
	return nil
}

func (n jsonNumber) isPositive() bool { return n != "" && n != "0" && n != "UNLIMITED" }

func (n jsonNumber) timestamp() string {
	if !n.isPositive() {
		return "None"
	}
	return string(n)
}

// jsonText is a string or a number, the first of a list of states, or the
// step_id of an object.
type jsonText string

func (t *jsonText) UnmarshalJSON(data []byte) (err error) {
	switch data[0] {
	case '"', 'n':
		var s string
		s, err = text.FromJSON[string](data)
		*t = jsonText(s)
	case '[':
		var list []string
		list, err = text.FromJSON[[]string](data)
		if len(list) > 0 {
			*t = jsonText(list[0])
		}
	case '{':
		var step struct {
			ID json.RawMessage `json:"step_id"`
		}
		err = json.Unmarshal(data, &step)
		*t = jsonText(strings.Trim(string(step.ID), `"`))
	default:
		*t = jsonText(data)
	}
	return err
}

type jsonResources []struct {
	Type, Name string
	Count      jsonNumber
}

// list formats the resources as the table does. In a step's usage, CPU time is
// in milliseconds.
func (r jsonResources) list(isUsage bool) string {
	var entries []string
	for _, one := range r {
		name := strings.TrimSuffix(one.Type+"/"+one.Name, "/")
		value := string(one.Count)
		if milliseconds, err := strconv.ParseUint(value, 10, 50); isUsage && name == "cpu" && err == nil {
			value = clock(milliseconds/1000, 0)
		}
		entries = append(entries, name+"="+value)
	}
	return strings.Join(entries, ",")
}

func (r jsonResources) memory() string {
	for _, one := range r {
		if one.Type == "mem" {
			return string(one.Count)
		}
	}
	return ""
}

// clock allows for microseconds that add up to more than a second.
func clock(seconds, microseconds uint64) string {
	seconds += microseconds / 1e6
	return fmt.Sprintf("%d:%02d.%06d", seconds/60, seconds%60, microseconds%1e6)
}

var jsonColumns = sync.OnceValue(func() (columns []slurm.Column) {
	for title := range strings.FieldsSeq(`JobID JobIDRaw JobName User Account Partition QOS Cluster Reservation AdminComment Comment State
		NodeList NNodes ReqCPUS ReqMem AllocTRES ReqTRES Submit Start End ElapsedRaw TimelimitRaw TotalCPU NTasks MaxRSS TRESUsageInTot ExitCode`) {
		columns = append(columns, slurm.ColumnTitled(title, false))
	}
	return columns
})

func addJSONJob(builder *slurm.JobBuilder, content []byte) error {
	j, err := text.FromJSON[jsonJob](content)
	if (err != nil || j.Time == nil) && bytes.Contains(content, []byte(`"job_state":`)) {
		return errors.New("this is from squeue --json or scontrol --json, which show no use; give the output of sacct --json")
	}
	if err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return fmt.Errorf("the job's %s is a JSON %s, which sacct does not write there", strings.ToLower(wrong.Field), wrong.Value)
		}
		return fmt.Errorf("the job is not valid JSON: %w", err)
	}
	if j.ID == "" || j.Time == nil {
		return errors.New(`the job lacks "job_id" or "time", which sacct --json writes`)
	}
	rows := [][]string{j.Time.row(j.fields())}
	for _, step := range j.Steps {
		rows = append(rows, step.Time.row(step.fields(string(j.ID))))
	}
	check := layout{columns: jsonColumns()}
	for _, row := range rows {
		if err := check.check(row); err != nil {
			return err
		}
	}
	defer builder.Flush()
	for _, row := range rows {
		if err := builder.Add(row); err != nil {
			return err
		}
	}
	return nil
}

func (t jsonTimes) row(fields map[string]string) []string {
	fields["Submit"] = t.Submission.timestamp()
	fields["Start"] = t.Start.timestamp()
	fields["End"] = t.End.timestamp()
	fields["ElapsedRaw"] = string(t.Elapsed)
	fields["TimelimitRaw"] = string(t.Limit)
	fields["State"] = cmp.Or(fields["State"], "unknown")
	if t.Total != nil {
		fields["TotalCPU"] = clock(t.Total.Seconds, t.Total.Microseconds)
	}
	values := make([]string, len(jsonColumns()))
	for i, c := range jsonColumns() {
		values[i] = fields[c.Name]
	}
	return values
}

func (j jsonJob) fields() map[string]string {
	reservation, _ := j.Reservation.Name.(string) // 22.05 writes a number for none
	memory := ""
	if j.Required.MemPerCPU.isPositive() {
		memory = string(j.Required.MemPerCPU) + "Mc"
	} else if j.Required.MemPerNode.isPositive() {
		memory = string(j.Required.MemPerNode) + "Mn"
	}
	return map[string]string{
		"JobID": j.listedID(), "JobIDRaw": string(j.ID), "JobName": string(j.Name), "User": string(cmp.Or(j.User, j.Association.User)),
		"Account": string(j.Account), "Partition": string(j.Partition), "QOS": string(j.QOS), "Cluster": string(j.Cluster),
		"Reservation": reservation, "AdminComment": string(j.Comment.Administrator), "State": string(j.State.Current),
		"Comment":  string(j.Comment.Job),
		"NodeList": string(j.Nodes), "NNodes": string(j.NodeCount), "ReqCPUS": string(j.Required.CPUs), "ReqMem": memory,
		"AllocTRES": j.TRES.Allocated.list(false), "ReqTRES": j.TRES.Requested.list(false), "ExitCode": j.Exit.String(),
	}
}

func (j jsonJob) listedID() string {
	switch {
	case j.Array.ID.isPositive() && j.Array.Task != "":
		return fmt.Sprintf("%s_%s", j.Array.ID, j.Array.Task)
	// The tasks that still wait may be given as a bit mask, which is of no use in an id.
	case j.Array.ID.isPositive() && j.Array.Tasks != "" && !strings.HasPrefix(string(j.Array.Tasks), "0x"):
		return fmt.Sprintf("%s_[%s]", j.Array.ID, j.Array.Tasks)
	case j.Het.ID.isPositive() && j.Het.Offset != "":
		return fmt.Sprintf("%s+%s", j.Het.ID, j.Het.Offset)
	}
	return string(j.ID)
}

func (s jsonStep) fields(jobID string) map[string]string {
	name := string(s.Step.ID)
	id := jobID + "." + name[strings.LastIndexByte(name, '.')+1:]
	return map[string]string{
		"JobID": id, "JobIDRaw": id, "State": string(s.State), "NTasks": string(s.Tasks.Count), "AllocTRES": s.TRES.Allocated.list(false),
		"MaxRSS": s.TRES.Requested.Max.memory(), "TRESUsageInTot": s.TRES.Requested.Total.list(true), "ExitCode": s.Exit.String(),
	}
}
