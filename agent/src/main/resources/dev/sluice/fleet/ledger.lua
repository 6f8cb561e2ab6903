-- Records one process's claims and answers each with a share. Follows shares.lua in one script.
--
-- KEYS[1] says when any process was last heard. Each further key is one limit's book: a hash with a
-- row per member, and the totals under '*'. ARGV[1] is 1 if the process is exiting; then come the
-- claims, as Ledger.java writes them. Each has the next key or, if it is a pool's, the next two.
--
-- A member never uses more than its row's "held". That falls only on the member's own word or with
-- its lease, and rises only by what is free, so the sum stays within the limit whatever the
-- targets are.
--
-- A pool's second book is the one that release 0.1.0 keeps for all pools of a name. Both books
-- record every claim. The second decides while a member of that release is in it, and otherwise
-- the first, so the limit holds across either change. That release reads what is stored here, and
-- fails on a record with more fields than it knows.

local LEASE = 10000
local LAST_CALLS = 1000  -- the lease of a member that left with calls under way
local SETTLING = 3000    -- long enough for a member to time out, connect again and claim
local ROLL_CALL = 300    -- long enough for a member that is connected to claim
local SILENCE = 3000     -- after this, leases may have run out for no fault of their members
local MOVING = 2000
local SMALL_FLEET = 32
local WEEK = 604800000

local CURRENT = '+'       -- ends the name of each member that is not of release 0.1.0
local ALL_CURRENT = '*+'  -- a field of the second book, which that release drops as an expired row

local CLAIM = {'serial', 'answered', 'limit', 'most', 'demand', 'held', 'knew', 'books'}
local ROW = {'serial', 'limit', 'most', 'demand', 'held', 'share', 'target', 'place', 'seen', 'turn', 'fitted'}
local BOOK = {'limit', 'held', 'members', 'places', 'surveyed', 'moved', 'doubted'}
local PULSE = {'heard', 'doubted', 'closed'}

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Absolute, so that a clock which is set back freezes nothing.
local function age(moment) return math.abs(now - moment) end

local function read(fields, text)
  local record, i = {}, 0
  for number in string.gmatch(text or '', '%S+') do
    i = i + 1
    record[fields[i]] = tonumber(number)
  end
  for missing = i + 1, #fields do record[fields[missing]] = 0 end
  return record
end

local function write(fields, record)
  local numbers = {}
  for i, field in ipairs(fields) do numbers[i] = record[field] end
  return table.concat(numbers, ' ')
end

-- The only step that reads every row: drops the expired, recounts, and sets the targets.
-- Returns the rows.
local function survey(key, book, me)
  local rows, stored = {me}, redis.call('HGETALL', key)
  book.limit, book.held = me.limit, me.held
  for i = 1, #stored, 2 do
    local member = stored[i]
    if member ~= '*' and member ~= ALL_CURRENT and member ~= me.member then
      local row = read(ROW, stored[i + 1])
      if age(row.seen) > (row.most == 0 and LAST_CALLS or LEASE) then
        redis.call('HDEL', key, member)
      else
        row.member, row.old_target, row.old_place = member, row.target, row.place
        rows[#rows + 1] = row
        book.limit, book.held = math.min(book.limit, row.limit), book.held + row.held
      end
    end
  end
  book.members, book.surveyed = #rows, now
  allot(book, rows, now, age)
  for _, row in ipairs(rows) do
    if row ~= me and (row.target ~= row.old_target or row.place ~= row.old_place) then
      redis.call('HSET', key, row.member, write(ROW, row))
    end
  end
  return rows
end

-- A book is whole again once as many members have spoken as one of them remembers.
local function call_roll(book, rows, knew)
  local heard = 0
  for _, row in ipairs(rows) do
    if age(row.seen) <= age(book.doubted) then heard = heard + 1 end
  end
  if knew > 0 and heard >= knew then book.doubted = 0 end
end

local function note_releases(key, rows)
  for _, row in ipairs(rows) do
    if string.sub(row.member, -1) ~= CURRENT then return redis.call('HDEL', key, ALL_CURRENT) end
  end
  redis.call('HSET', key, ALL_CURRENT, '1')
end

local function grant(book, row, most)
  local more = math.min(math.min(row.target, most) - row.held, book.limit - book.held)
  if more > 0 then
    row.held, book.held, book.moved = row.held + more, book.held + more, now
  end
  if row.share == 0 then row.turn = now end
  row.share = math.min(row.held, row.target)
end

-- With "decided", it only records the share that the member's other book has given.
local function serve(key, member, claim, pulse, second, decided)
  local stored = redis.call('HMGET', key, '*', member)
  local book, row = read(BOOK, stored[1]), read(ROW, stored[2])
  if claim.serial <= row.serial then
    return {0, 0, 0, 0, 0, 0, 0} -- Overtaken on its way, so nobody waits for the answer.
  end
  local gone = claim.most == 0 and claim.held == 0
  -- What the server told this member has been lost, and so may what it told the others.
  local forgotten = row.serial < claim.answered
  local unheard = claim.answered > 0 and age(pulse.doubted) < SETTLING and age(row.seen) > SILENCE
  if (forgotten or unheard) and not gone and age(book.doubted) >= SETTLING then
    book.doubted = now
  end

  local changed = claim.demand ~= row.demand or claim.most ~= row.most or claim.limit ~= row.limit
  if not stored[2] then book.members = book.members + 1 end
  if not stored[2] or (row.demand == 0 and claim.demand > 0) then to_the_back(book, row) end
  if claim.held < row.held then book.moved = now end
  if claim.held <= row.share or not stored[2] then row.fitted = now end
  book.held = book.held + claim.held - row.held
  book.limit = stored[1] and math.min(book.limit, claim.limit) or claim.limit
  row.member, row.seen, row.serial, row.limit = member, now, claim.serial, claim.limit
  row.most, row.demand, row.held = claim.most, claim.demand, claim.held
  row.target = math.min(row.target, row.most)

  -- Surveys are spaced by the fleet's size, which keeps their part of the server's time level.
  if age(book.surveyed) >= math.max(100, book.members / 5) or (changed and book.members <= SMALL_FLEET) then
    local rows = survey(key, book, row)
    if age(book.doubted) < SETTLING then call_roll(book, rows, claim.knew) end
    if second then note_releases(key, rows) end
  end
  local settling = age(book.doubted) < SETTLING
  if decided then
    row.share = decided
  elseif not settling then
    grant(book, row, row.most)
  elseif row.held == 0 and age(book.doubted) >= ROLL_CALL then
    -- Some member is missing, and may hold what looks free. Nobody is left without a permit for it.
    grant(book, row, claim.knew > 0 and 1 or row.most)
  else
    row.share = row.held
  end

  if gone then
    book.members = book.members - 1
    redis.call('HDEL', key, member)
  end
  if book.members == 0 and not settling then
    redis.call('DEL', key)
  else
    if gone then
      redis.call('HSET', key, '*', write(BOOK, book))
    else
      redis.call('HSET', key, '*', write(BOOK, book), member, write(ROW, row))
    end
    redis.call('PEXPIRE', key, LEASE)
  end
  return {row.share, row.target, book.limit, book.members, book.held,
          settling and 1 or 0, age(book.moved) < MOVING and 1 or 0}
end

local function serve_pool(own, second, member, claim, pulse)
  local stored = redis.call('HMGET', second, '*', ALL_CURRENT)
  local deciding, other = own, second
  if stored[1] and not stored[2] then deciding, other = second, own end
  local answer = serve(deciding, member, claim, pulse, deciding == second)
  claim.held = math.max(claim.held, answer[1])
  serve(other, member, claim, pulse, other == second, answer[1])
  return answer
end

-- A server that has heard nobody may have let every lease run out, unless the last word it heard
-- was an exit.
local pulse = read(PULSE, redis.call('GET', KEYS[1]))
if age(pulse.heard) > SILENCE and pulse.closed == 0 then pulse.doubted = now end
pulse.heard, pulse.closed = now, tonumber(ARGV[1])
redis.call('SET', KEYS[1], write(PULSE, pulse), 'PX', WEEK)

local answers, next_key = {}, 2
for i = 2, #ARGV do
  local member, numbers = string.match(ARGV[i], '^(%S+) (.*)$')
  local claim = read(CLAIM, numbers)
  if claim.books == 1 then
    answers[i - 1] = serve(KEYS[next_key], member .. CURRENT, claim, pulse)
  else
    answers[i - 1] = serve_pool(KEYS[next_key], KEYS[next_key + 1], member .. CURRENT, claim, pulse)
  end
  next_key = next_key + claim.books
end
return answers
