package job

// HasSpentCPULimit allows for a last sample that was taken a little before the end.
func (j Job) HasSpentCPULimit() bool {
	const nearly = 0.98
	return j.CPULimit > 0 && j.CPU.Value >= nearly*j.CPULimit
}

// RanOutOfCPUTime reports whether a job was stopped at its cput, with walltime to spare.
func (j Job) RanOutOfCPUTime() bool {
	hadTimeLeft := j.TimeLimit <= 0 || j.Elapsed.Value < j.TimeLimit
	return j.State == Timeout && j.HasSpentCPULimit() && hadTimeLeft
}
