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
