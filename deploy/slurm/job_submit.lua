-- Rejects a batch job that breaks a rule in jobcoach's lint.reject, however it was submitted.
-- Copy it beside slurm.conf, and set JobSubmitPlugins=lua. If you have a job_submit.lua
-- already, end that with: dofile("/usr/share/jobcoach/slurm/job_submit.lua")
-- Whatever fails here, the job is accepted.

local program = jobcoach_program or "/usr/bin/jobcoach-submit"
local settings = jobcoach_settings or "/etc/jobcoach/config.yaml"
-- The controller holds its locks meanwhile.
local timeout_seconds = jobcoach_timeout_seconds or 1
local largest_script = 256 * 1024
local pause_seconds = 60

-- The command line may have changed these from what the script says.
local fields = {
  "min_nodes", "num_tasks", "cpus_per_task", "min_mem_per_node", "min_mem_per_cpu", "time_limit",
  "tres_per_node", "tres_per_job", "partition", "qos", "account", "array_inx", "std_out", "std_err", "script",
}

local paused_until = 0

local function quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

local function write_request(job, path)
  local file = assert(io.open(path, "wb"))
  for _, name in ipairs(fields) do
    if job[name] ~= nil then
      assert(file:write(name, "=", job[name], "\0"))
    end
  end
  assert(file:close())
end

-- No text of the user's passes through the shell. The answer comes in a file, because
-- a check that is stuck on a disk outlives its timeout, and would keep a pipe open.
local function ask(job, request_path, answer_path)
  write_request(job, request_path)
  assert(io.popen(string.format(
    "GODEBUG= GOMEMLIMIT= GOMAXPROCS=1 exec timeout -s KILL %s %s --config %s hook job-submit <%s >%s 2>&1",
    timeout_seconds, quote(program), quote(settings), quote(request_path), quote(answer_path)))):close()
  local output = assert(io.open(answer_path, "rb"))
  local answer = output:read("*a")
  output:close()
  return answer
end

-- Returns the reason to reject a job, or nil.
local function check(job)
  local request_path, answer_path = os.tmpname(), os.tmpname()
  local _, answer = pcall(ask, job, request_path, answer_path)
  os.remove(request_path)
  os.remove(answer_path)
  local verdict, reason = tostring(answer):match("^(%a+)\n(.*)")
  if verdict ~= "accepted" and verdict ~= "rejected" then
    error("no verdict: " .. tostring(answer):sub(1, 300), 0)
  end
  return verdict == "rejected" and reason or nil
end

local function succeed()
  return slurm.SUCCESS
end

slurm_job_modify = slurm_job_modify or succeed
local sites_submit = slurm_job_submit or succeed

function slurm_job_submit(job, partitions, uid)
  local result = sites_submit(job, partitions, uid)
  if result ~= nil and result ~= slurm.SUCCESS then
    return result
  end
  local script = job.script
  -- Of a heterogeneous job, the first part has the script.
  if script == nil or #script > largest_script or os.time() < paused_until then
    return slurm.SUCCESS
  end
  local ran, reason = pcall(check, job)
  if not ran then
    -- A check that hangs must not slow every submission.
    paused_until = os.time() + pause_seconds
    slurm.log_error("jobcoach: accepting jobs unchecked for %d s: %s", pause_seconds, tostring(reason))
  elseif reason then
    slurm.log_user("%s", (reason:gsub("\n+$", "")))
    return slurm.ERROR
  end
  return slurm.SUCCESS
end
