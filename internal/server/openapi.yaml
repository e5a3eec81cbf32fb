openapi: 3.0.3
info:
  title: politely
  version: "1"
  description: Polite crawls as jobs. Every error is an RFC 9457 problem.
security:
  - token: []
paths:
  /v1/crawls:
    post:
      operationId: createCrawl
      summary: Queue a crawl
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CrawlRequest"}
      responses:
        "201": {$ref: "#/components/responses/Crawl"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listCrawls
      summary: List the crawls that are kept, newest first, without their requests
      responses:
        "200":
          description: The crawls.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [crawls]
                properties:
                  crawls: {type: array, items: {$ref: "#/components/schemas/Crawl"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/crawls/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getCrawl
      summary: Show a crawl
      responses:
        "200": {$ref: "#/components/responses/Crawl"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: cancelCrawl
      summary: Cancel a crawl and keep its results; one that has ended stays as it is
      responses:
        "200": {$ref: "#/components/responses/Crawl"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/crawls/{id}/pages:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: listPages
      summary: Read the stored pages, during the crawl or after it
      parameters:
        - {name: after, in: query, description: The value of next in the last answer., schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: The next pages. A URL that was fetched again comes again.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [pages, next]
                properties:
                  pages: {type: array, items: {$ref: "#/components/schemas/Page"}}
                  next: {type: string, nullable: true, description: Null once the crawl has ended and no page is left.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/crawls/{id}/findings:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: listFindings
      summary: Audit a crawl that has ended; 409 before that
      responses:
        "200":
          description: Every finding.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [findings]
                properties:
                  findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/crawls/{id}/changes:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: listChanges
      summary: Compare a crawl that has ended with the last complete or partial one of the same site and name
      responses:
        "200":
          description: Every change.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [changes]
                properties:
                  changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/crawls/{id}/report:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getReport
      summary: Write the report on a crawl that has ended
      responses:
        "200":
          description: One self-contained page.
          content: {text/html: {}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/robots:
    get:
      operationId: checkRobots
      summary: Ask whether a URL may be fetched; 502 or 504 if its robots.txt is unreachable
      parameters:
        - {name: url, in: query, required: true, schema: {type: string}}
        - {name: agent, in: query, description: The default is the service's own name., schema: {type: string}}
        - {name: reading, in: query, schema: {type: string, enum: [cautious, google], default: cautious}}
      responses:
        "200":
          description: The verdict, by a file that is at most a minute old.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [url, agent, allowed, line, rule]
                properties:
                  url: {type: string}
                  agent: {type: string}
                  allowed: {type: boolean}
                  line: {type: integer, description: 0 if no rule matches.}
                  rule: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /healthz:
    get:
      operationId: getHealth
      summary: See that the service is up
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {type: string, enum: [ok]}}}
  /metrics:
    get:
      operationId: getMetrics
      summary: Read the Prometheus metrics
      responses:
        "200":
          description: The metrics.
          content: {text/plain: {}}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: Read this document
      responses:
        "200":
          description: This document.
          content: {application/yaml: {}}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    ID: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    Crawl:
      description: The crawl.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Crawl"}
    Problem:
      description: Why the request was refused, or failed.
      content:
        application/problem+json:
          schema:
            type: object
            additionalProperties: false
            required: [type, title, status, detail]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
  schemas:
    Strings: {type: array, items: {type: string}}
    CrawlRequest:
      type: object
      additionalProperties: false
      required: [urls]
      properties:
        urls: {type: array, minItems: 1, items: {type: string}}
        include: {$ref: "#/components/schemas/Strings"}
        exclude: {$ref: "#/components/schemas/Strings"}
        name: {type: string, description: Crawls with different names are never compared.}
        max_pages: {type: integer, minimum: 1}
        max_depth: {type: integer, minimum: 0}
        delay: {type: string, example: 2s, description: From the service's delay up to its max-wait.}
        no_assets: {type: boolean}
        no_text: {type: boolean, description: Do not store the pages' text.}
        check_external: {type: boolean, description: Only if the service allows it.}
        follow_nofollow: {type: boolean, description: Only if the service allows it.}
        render: {type: string, enum: [never, auto, always], description: "Run pages in Chromium, as far as the service allows."}
        render_post: {type: array, items: {type: string}, description: "Of the service's patterns, those to which a rendered page may POST."}
        pace: {type: string, enum: [fixed, auto], description: "auto finds the rate that the start sites can easily bear. Only if the service allows it."}
        as: {type: string, description: "The address that the site has when it is live. It is never asked."}
        extract:
          type: array
          items: {type: string}
          description: "Extractors, on top of the service's own: NAME=css:SELECTOR, css:SELECTOR@ATTRIBUTE, xpath:, regex: or jsonld:Type.property."
        markdown: {type: boolean, description: "Store each page's main content as Markdown too."}
        revisit_every: {type: integer, minimum: 0, description: "Ask for each URL at least once in this many runs, and in between only for a reason."}
        full: {type: boolean, description: "Ask for every URL, and send no conditional requests."}
        keep_bodies: {type: boolean, description: "Store each page's response. It needs a service that was started with --keep-bodies."}
        accept_changes: {type: boolean, description: "Take a site that has changed all at once as it now is."}
    Crawl:
      type: object
      additionalProperties: false
      required: [id, state, url, partial, created, counts]
      properties:
        id: {type: string}
        state: {type: string, enum: [queued, running, done, interrupted, failed, cancelled]}
        url: {type: string, description: The first start URL.}
        error: {type: string}
        partial: {type: boolean, description: It stopped before it had the whole site.}
        run: {type: string, description: Its ID for the command line.}
        baseline: {type: string, description: The run that it is compared with.}
        created: {type: string, format: date-time}
        ended: {type: string, format: date-time, description: Absent while it may still go on.}
        request: {$ref: "#/components/schemas/CrawlRequest"}
        counts:
          type: object
          additionalProperties: false
          required: [queued, fetched, disallowed, failed, skipped]
          properties:
            queued: {type: integer}
            fetched: {type: integer}
            disallowed: {type: integer}
            failed: {type: integer}
            skipped: {type: integer}
    Page:
      type: object
      additionalProperties: false
      required: [url, outcome, reason, detail, robots_line, status, content_type, redirect_to, in_sitemap, title, description, h1, lang, canonical, words, fetched_at, checked_at, carried, truncated, not_modified, rendered, partly_rendered, extracted, extract_problems, robots, signals, opt_outs, text, markdown]
      properties:
        url: {type: string}
        outcome: {type: string, enum: [fetched, disallowed, failed, skipped]}
        reason: {type: string}
        detail: {type: string}
        robots_line: {type: integer}
        status: {type: integer}
        content_type: {type: string}
        redirect_to: {type: string}
        in_sitemap: {type: boolean}
        title: {type: string}
        description: {type: string}
        h1: {type: string}
        lang: {type: string}
        canonical: {type: string}
        words: {type: integer}
        fetched_at: {type: string}
        checked_at: {type: string, description: The time of the last request.}
        carried: {type: integer, description: The runs since the one that asked for it.}
        truncated: {type: boolean}
        not_modified: {type: boolean}
        rendered: {type: boolean}
        partly_rendered: {type: boolean}
        robots: {$ref: "#/components/schemas/Strings"}
        signals: {$ref: "#/components/schemas/Strings"}
        opt_outs: {$ref: "#/components/schemas/Strings"}
        text: {type: string, description: "The main text, also after a 304."}
        markdown: {type: string, description: "The same content as Markdown, if the job asked for it."}
        extracted:
          type: object
          additionalProperties: {$ref: "#/components/schemas/Strings"}
          description: "Each extractor's values. A name is absent if the page is no HTML, or if extract_problems says why."
        extract_problems: {$ref: "#/components/schemas/Strings"}
    Finding:
      type: object
      additionalProperties: false
      required: [id, check, severity, url, detail, sources, source_texts, source_count, state, cause]
      properties:
        id: {type: string}
        check: {type: string}
        severity: {type: string, enum: [error, warning, notice]}
        url: {type: string}
        detail: {type: string}
        sources: {$ref: "#/components/schemas/Strings"}
        source_texts: {$ref: "#/components/schemas/Strings"}
        source_count: {type: integer}
        file: {type: string, description: "Empty, as the service crawls no folders."}
        line: {type: integer}
        state: {type: string, enum: [new, persisting]}
        cause: {type: string, description: The same for the findings that one edit would fix}
    Change:
      type: object
      additionalProperties: false
      required: [change, url, reason, fields, check]
      properties:
        change: {type: string, enum: [added, changed, gone, finding-new, finding-fixed, robots-changed]}
        url: {type: string}
        reason: {type: string}
        fields:
          type: object
          additionalProperties:
            type: object
            required: [before, after]
            properties: {before: {type: string}, after: {type: string}}
        target: {type: string}
        blocked: {$ref: "#/components/schemas/Strings"}
        blocked_count: {type: integer}
        opened: {$ref: "#/components/schemas/Strings"}
        opened_count: {type: integer}
        check: {type: string}
        id: {type: string}
        severity: {type: string, enum: [error, warning, notice]}
