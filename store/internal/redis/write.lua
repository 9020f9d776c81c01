-- Makes a list of writes as one. Each is its length, a name and arguments.
-- The name is a Redis command, or one of the steps below.
local format, lease, revision, sequence, outbox_order, log, log_by_time, log_by_job, timelines, incomplete, log_indexes = unpack(KEYS)
local known_format, token, expected_revision = ARGV[1], ARGV[2], ARGV[3]
local even_if_full, is_copy = ARGV[4] == '1', ARGV[5] == '1'
local call = redis.call

if tonumber(call('GET', format) or 0) > tonumber(known_format) then
  return 'format ' .. call('GET', format)
end
if token ~= '' and call('GET', lease) ~= token then
  return 'lease'
end
if not is_copy and call('EXISTS', incomplete) == 1 then
  return 'incomplete'
end
if expected_revision ~= '' and (call('GET', revision) or '0') ~= expected_revision then
  return 'revision'
end
-- A server that is out of memory refuses only a script's first write, and only one that adds.
if even_if_full then
  call('DEL', format)
end
call('SET', format, known_format)

-- Redis serves nobody else meanwhile, so a backlog is dropped over several writes.
local function expired(index, before)
  return call('ZRANGEBYSCORE', index, '-inf', '(' .. before, 'LIMIT', 0, 20000)
end

local steps = {}

function steps.enqueue(id)
  call('ZADD', outbox_order, 'NX', call('INCR', sequence), id)
end

function steps.log(index, at, job, record)
  local number = string.format('%016d', call('INCR', sequence))
  call('HSET', log, number, record)
  if index ~= log_by_time then
    call('SADD', log_indexes, index)
  end
  call('ZADD', index, at, job .. '\0' .. number)
  call('ZADD', log_by_job, 0, job .. '\0' .. number)
end

function steps.forget_log(index, before)
  for _, entry in ipairs(expired(index, before)) do
    call('HDEL', log, entry:sub(-16))
    call('ZREM', index, entry)
    call('ZREM', log_by_job, entry)
  end
end

function steps.forget_every_log(before)
  steps.forget_log(log_by_time, before)
  for _, index in ipairs(call('SMEMBERS', log_indexes)) do
    steps.forget_log(index, before)
  end
end

function steps.forget_timelines(before)
  for _, entry in ipairs(expired(timelines, before)) do
    local zero = entry:find('\0', 1, true)
    call('HDEL', entry:sub(1, zero - 1), entry:sub(zero + 1))
    call('ZREM', timelines, entry)
  end
end

function steps.unlist_if_empty(set, member, key)
  if call('EXISTS', key) == 0 then
    call('SREM', set, member)
  end
end

local at = 6
while at <= #ARGV do
  local last, step = at + tonumber(ARGV[at]), steps[ARGV[at + 1]]
  if step then
    step(unpack(ARGV, at + 2, last))
  else
    call(unpack(ARGV, at + 1, last))
  end
  at = last + 1
end
return 'done'
