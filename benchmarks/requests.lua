-- For wrk: posts the lines of a file in turn, and prints the good replies a second and the bad ones.
local threads, requests, sent = {}, {}, 0
bad = 0

function setup(thread) threads[#threads + 1] = thread end

function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function response(status, _, body)
  if status ~= 200 or body:sub(1, 9) ~= '{"data":{' or body:find('"errors":', 1, true) then
    bad = bad + 1
  end
end

function done(summary)
  local errors = summary.errors
  local failed = threads[1]:get("bad") + errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests / summary.duration * 1e6, failed)
end
