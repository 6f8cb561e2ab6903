-- The script of release 0.1.0, unchanged, which processes still run during a rolling upgrade.

-- The arithmetic of shares. It only sets each row's target; ledger.lua moves the permits.

local TURN = 500   -- ms that a member keeps a permit while others have none
local STUCK = 1000 -- ms after which permits that were asked back are no longer counted on
local MUTE = 3000  -- ms without a word after which a member is promised nothing more

-- Adds to each row's target up to wish(row), as evenly as whole permits allow. The rows that come
-- first get the odd ones. Returns what nobody wished for.
local function pour(rows, permits, wish)
  local wishes = {}
  for i, row in ipairs(rows) do wishes[i] = wish(row) end
  table.sort(wishes)
  local level, odd = math.huge, 0
  for i, least in ipairs(wishes) do
    local sharers = #wishes - i + 1
    if least * sharers > permits then
      level = math.floor(permits / sharers)
      odd, permits = permits - level * sharers, 0
      break
    end
    permits = permits - least
  end
  for _, row in ipairs(rows) do
    local part = wish(row)
    if part > level then
      part = odd > 0 and level + 1 or level
      odd = odd - 1
    end
    row.target = row.target + part
  end
  return permits
end

local function demand(row) return row.demand end
local function room(row) return row.most - row.target end

-- Demand comes first, in order of place. What is left is spread as spare, latest arrivals first.
local function divide(rows, permits)
  local latest = {}
  for i, row in ipairs(rows) do
    row.target = 0
    latest[#rows - i + 1] = row
  end
  local spare = pour(rows, math.max(0, permits), demand)
  if spare > 0 then pour(latest, spare, room) end
end

-- Returns whether a member that wants a permit is left with none.
local function plan(rows, limit, age)
  table.sort(rows, function(one, other) return one.place < other.place end)
  local heard = {}
  for _, row in ipairs(rows) do
    if age(row.seen) > MUTE then
      limit, row.target = limit - row.held, 0
    else
      heard[#heard + 1] = row
    end
  end
  divide(heard, limit)

  -- Long calls may pin most of the limit. The rest is then divided among the other members, or
  -- whoever had it first would keep it.
  local movable = {}
  for _, row in ipairs(heard) do
    if row.held > row.target and row.held > row.share and age(row.fitted) > STUCK then
      limit = limit - row.held
    else
      movable[#movable + 1] = row
    end
  end
  if #movable < #heard then divide(movable, limit) end

  for _, row in ipairs(movable) do
    if row.demand > 0 and row.target == 0 then return true end
  end
  return false
end

local function to_the_back(book, row)
  book.places = book.places + 1
  row.place = book.places
end

local function allot(book, rows, now, age)
  if plan(rows, book.limit, age) then
    for _, row in ipairs(rows) do
      if row.share > 0 and age(row.turn) >= TURN then
        to_the_back(book, row)
        row.turn = now
      end
    end
    plan(rows, book.limit, age)
  end
end
-- Records one process's claims and answers each with a share. Follows shares.lua in one script.
--
-- KEYS[1] says when any process was last heard. Each further key is one resource's hash: a row per
-- member, and the totals under '*'. ARGV[1] is 1 if the process is exiting; then comes one claim
-- per hash, as Ledger.java writes it.
--
-- A member never uses more than its row's "held". That falls only on the member's own word or with
-- its lease, and rises only by what is free, so the sum stays within the limit whatever the
-- targets are.

local LEASE = 10000
local LAST_CALLS = 1000  -- the lease of a member that left with calls under way
local SETTLING = 3000    -- long enough for a member to time out, connect again and claim
local SILENCE = 3000     -- after this, leases may have run out for no fault of their members
local MOVING = 2000
local SMALL_FLEET = 32
local WEEK = 604800000

local CLAIM = {'serial', 'answered', 'limit', 'most', 'demand', 'held'}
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
local function survey(key, book, me)
  local rows, stored = {me}, redis.call('HGETALL', key)
  book.limit, book.held = me.limit, me.held
  for i = 1, #stored, 2 do
    local member = stored[i]
    if member ~= '*' and member ~= me.member then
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
end

local function grant(book, row)
  local more = math.min(row.target - row.held, book.limit - book.held)
  if more > 0 then
    row.held, book.held, book.moved = row.held + more, book.held + more, now
  end
  if row.share == 0 then row.turn = now end
  row.share = math.min(row.held, row.target)
end

local function serve(key, member, claim, pulse)
  local stored = redis.call('HMGET', key, '*', member)
  local book, row = read(BOOK, stored[1]), read(ROW, stored[2])
  if claim.serial <= row.serial then
    return {0, 0, 0, 0, 0, 0, 0} -- Overtaken on its way, so nobody waits for the answer.
  end
  local gone = claim.most == 0 and claim.held == 0
  -- What the server told this member has been lost, and so may what it told the others.
  if row.serial < claim.answered and not gone and age(book.doubted) >= SETTLING then
    book.doubted = now
  end
  local settling = age(pulse.doubted) < SETTLING or age(book.doubted) < SETTLING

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
    survey(key, book, row)
  end
  if settling then row.share = row.held else grant(book, row) end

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

-- A server that has heard nobody cannot tell an idle fleet from one that it has forgotten, unless
-- the last word it heard was an exit.
local pulse = read(PULSE, redis.call('GET', KEYS[1]))
if age(pulse.heard) > SILENCE and pulse.closed == 0 then pulse.doubted = now end
pulse.heard, pulse.closed = now, tonumber(ARGV[1])
redis.call('SET', KEYS[1], write(PULSE, pulse), 'PX', WEEK)

local answers = {}
for i = 2, #KEYS do
  local member, numbers = string.match(ARGV[i], '^(%S+) (.*)$')
  answers[i - 1] = serve(KEYS[i], member, read(CLAIM, numbers), pulse)
end
return answers
