# Settings for `politely crawl --config FILE`, shown with their defaults.
#
# Each key is also a flag (per_host is --per-host) and a variable
# (POLITELY_PER_HOST). A flag beats a variable, which beats this file.
# Times need a unit: 500ms, 2s, 1h30m.

# What to crawl

# Start URLs, such as [https://example.com/], or one folder, such as [./dist]. Arguments replace them.
urls: []
# A file with more start URLs: lines, CSV, xlsx or a sitemap.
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
# Follow nofollow links and pages on the start sites. robots.txt still rules.
follow_nofollow: false
# Run pages in Chromium: never, auto (those that need it) or always.
render: never
# The browser to render with. If empty, it is looked for on PATH.
browser:
# Paths on a rendered page's own origin to which it may POST, in robots.txt syntax.
render_post: []
# The address that a staging site or a folder has when it is live. It is never asked.
as: ""
# Judge by this robots.txt. The crawl obeys the served one.
audit_robots: ""

# Pace

# auto finds the rate that a server of your own can easily bear; delay and per_host, if set, bound it.
pace: fixed
# Least gap between requests to one host. If empty: 1s, or a slow server's time to first byte.
delay:
# Requests in flight per host. If empty: 1, or up to 16 where the pace is auto.
per_host:
# Requests in flight overall; in serve and worker, for each job or run.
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
# Also trust the certificate authorities in this PEM file.
ca_file: ""
# Reach private addresses on hosts that no start URL names.
allow_private: false

# Content; see docs/extraction.md

# Print each page as a JSON line, with its text, as it is crawled.
stream: false
# Add each page's main content as Markdown to the stream.
markdown: false
# Values to store with each page, such as ["price=css:.price"].
extract: []
# Store each page's response, for "export markdown", "export warc" and "export pages --extract".
keep_bodies: false

# Audit; docs/checks.md describes the checks

# Where to write the HTML report. Default: in the state folder.
report: ""
# Exit with 1 on such a finding: never, error, warning, new-error or new-warning.
fail_on: never
# Crawl and store only.
no_audit: false
# Checks to turn off, such as [thin-content, title-length].
skip_check: []
# Known findings to pass over; see docs/nightly.md. This key has no flag.
ignore: []
# Checks of your own, which require or forbid a match; see docs/extraction.md. This key has no flag.
checks: []
# The search engine that robots.txt and noindex are judged for.
audit_agent: Googlebot
# Columns that a title should have.
title_length: 30-60
# Columns that a description should have.
description_length: 70-155
# A page with fewer words is thin.
min_words: 200
# A page that takes more clicks is deep.
max_clicks: 4
# A page with more HTML is too large.
max_page_kb: 2048
# A heavier image is too large.
max_image_kb: 500
# A later first byte is slow.
slow_after: 800ms
# Warn of a certificate with fewer days left.
certificate_days: 14

# Runs

# The folder that holds the runs.
state: politely-data
# Keep the runs in PostgreSQL instead: postgres://user@host/database
store: ""
# With a store, how long a dead process keeps its hosts.
lease: 30s
# Abandon an unfinished run, and do not resume it.
fresh: false
# Ask for each URL at least once in this many runs, and in between only for a reason.
revisit_every: 1
# Ask for every URL, and send no conditional requests.
full: false
# Take a site that has changed all at once as it now is, and do not hold the run.
accept_changes: false
# Finished runs kept per site.
keep: 14

# Alerts

# Post JSON to this URL on new findings, failure or recovery.
webhook: ""
# Sign the webhook with HMAC-SHA256 under this secret.
webhook_secret: ""
# The least severity of a new finding that posts the webhook or breaks quiet: error, warning or notice.
alert_on: warning
# Write Prometheus metrics to this file.
metrics_file: ""

# For politely serve

# Where to serve. A bare port is on loopback.
listen: 127.0.0.1:8080
# Jobs that run at once.
max_jobs: 100
# Jobs that may wait.
max_queued: 1000
# Delete a job and its results this long after its end.
keep_for: 336h
# Ended jobs that are kept at most.
keep_jobs: 1000

# The log

# How to write the log: text or json.
log_format: text
# Log every request.
verbose: false
# Print nothing but warnings, unless there is news.
quiet: false
