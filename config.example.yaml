# Settings for `politely crawl --config FILE`, shown with their defaults.
#
# Each key is also a flag (per_host is --per-host) and a variable
# (POLITELY_PER_HOST). A flag beats a variable, which beats this file.
# Times need a unit: 500ms, 2s, 1h30m.

# What to crawl

# Start URLs, such as [https://example.com/]. Arguments replace them.
urls: []
# A file with more start URLs, one a line.
list: ""
# Paths to crawl instead of each start URL's folder, in robots.txt syntax.
include: []
# Paths that are never requested, such as ["/*?sort=", "/*.pdf$"].
exclude: []
# Stop after this many pages. The run is then partial.
max_pages: none
# Go this many clicks from a start URL; 0 is the start pages alone.
max_depth: none
# Stop after this long. The same command resumes.
max_time: none
# Leave images, scripts and style sheets unchecked.
no_assets: false
# Check links to other sites, under their own robots.txt, without crawling them.
check_external: false

# Pace

# Least gap between requests to one host. A Crawl-delay can only raise it.
delay: 1s
# Requests in flight per host.
per_host: 1
# Requests in flight overall.
workers: 64
# Requests per second overall.
max_rate: none
# Limit for one whole request, body included.
timeout: 30s
# A host whose Crawl-delay or Retry-After is longer is set aside and reported.
max_wait: 10m

# Identity and access

# The name to look for in robots.txt comes from this. Default: politely/VERSION
user_agent:
# Headers, such as ["Authorization: Bearer TOKEN"]. They go to the start URLs'
# sites only, and are never stored or logged.
header: []
# Reach private addresses on hosts that no start URL names.
allow_private: false

# State and output

# The folder that holds the runs.
state: politely-data
# Abandon an unfinished run, and do not resume it.
fresh: false
# Log every request.
verbose: false
# No progress, and no log but warnings.
quiet: false
