-- Has jobcoach check each sbatch, salloc and srun, as the user who runs it.
-- Copy it beside slurm.conf, and set CliFilterPlugins=lua. If you have a cli_filter.lua
-- already, end that with: dofile("/usr/share/jobcoach/slurm/cli_filter.lua")
-- Whatever fails here, the job is submitted.

local program = jobcoach_program or "/usr/bin/jobcoach-submit"
local rejected_status = 77
local sigint = 2
-- The wrapper leaves this descriptor open once it has checked a script.
local checked_by_wrapper = "/proc/self/fdinfo/213"

local function quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

local function exists(path)
  local file = io.open(path)
  return file ~= nil and file:close()
end

local function needs_check(options, component)
  if component ~= 0 then
    return false
  elseif options.type == "sbatch" then
    return not exists(checked_by_wrapper)
  elseif options.type == "srun" then
    -- Within a job it starts a step, perhaps thousands of times.
    return not (os.getenv("SLURM_JOB_ID") or os.getenv("SLURM_JOBID"))
  end
  return options.type == "salloc"
end

-- The check reads the command line from /proc, so no text of the user's passes through this shell.
-- Its findings go to descriptor 3, and what Go says of a failed start goes nowhere.
local function must_stop(options)
  local command = "export GODEBUG= GOGC=off GOMEMLIMIT=256MiB GOMAXPROCS=1 GOTRACEBACK=none; "
    .. string.format("exec 3>&2 2>/dev/null </dev/null; exec %s hook cli-filter %s %d $PPID",
      quote(program), options.type, #options.argv)
  local status, how, code = os.execute(command)
  -- Lua 5.1 gives what wait does, and later ones the exit status or the signal.
  local is_rejected = status == rejected_status * 256 or code == rejected_status
  -- os.execute ignores Ctrl-C while it waits, so only the check's end tells of it.
  local is_interrupted = status == sigint or (how == "signal" and code == sigint)
  return is_rejected or is_interrupted
end

local function succeed()
  return slurm.SUCCESS
end

slurm_cli_setup_defaults = slurm_cli_setup_defaults or succeed
slurm_cli_post_submit = slurm_cli_post_submit or succeed
local sites_pre_submit = slurm_cli_pre_submit or succeed

function slurm_cli_pre_submit(options, component)
  local result = sites_pre_submit(options, component)
  if result ~= nil and result ~= slurm.SUCCESS then
    return result
  end
  local ran, stops = pcall(function()
    return needs_check(options, component) and must_stop(options)
  end)
  return ran and stops and slurm.ERROR or slurm.SUCCESS
end
