openapi: 3.0.3
info:
  title: jobcoach
  version: '1'
  description: |
    Sizes are bytes and times are seconds. What is unknown is left out, never 0. A user sees only their own jobs:
    another user's job is 404, unless the caller is an admin. A request may be 1 MiB long, and a script 256 KiB.
    A page has `next` unless it is the last; pass that as `cursor`, with the other parameters unchanged.
servers: [{url: ../..}]
security: [{bearer: []}, {munge: []}]
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        '200': {description: It does, content: {text/plain: {schema: &string {type: string}}}}
  /readyz:
    get:
      operationId: readiness
      summary: Whether the store, the scheduler and the mail server can be reached
      security: []
      responses:
        '200': {description: All can, content: {application/json: {schema: {$ref: '#/components/schemas/Readiness'}}}}
        '503': {description: One cannot, content: {application/json: {schema: {$ref: '#/components/schemas/Readiness'}}}}
  /metrics:
    get:
      operationId: metrics
      summary: Metrics, for admins and the bearer of the secret in server.metrics_token_file
      responses:
        '200': {description: Prometheus text, content: {text/plain: {schema: *string}}}
        default: &refusal {$ref: '#/components/responses/Refusal'}
  /api/v1/openapi.yaml:
    get:
      operationId: description
      summary: This file
      security: []
      responses:
        '200': {description: OpenAPI, content: {application/yaml: {schema: {type: object, additionalProperties: true}}}}
        default: *refusal
  /api/v1/agent/reports:
    post:
      operationId: takeAgentReport
      summary: Take an agent's measurement of up to 4 MiB, from the bearer of the secret in agent.token_file
      security: [{bearer: []}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AgentReport'}}}}
      responses:
        '204': {description: It is stored}
        default: *refusal
  /api/v1/lint:
    parameters: &clusters [{$ref: '#/components/parameters/cluster'}, {$ref: '#/components/parameters/defaultCluster'}]
    post:
      operationId: lint
      summary: Check a script, without opening any path that it names
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Script'}}}}
      responses:
        '200': {description: The findings, content: {application/json: {schema: {$ref: '#/components/schemas/LintReport'}}}}
        default: *refusal
  /api/v1/predict:
    parameters: *clusters
    post:
      operationId: predict
      summary: What to request for a script, or for a job's next run
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Question'}}}}
      responses:
        '200': {description: The forecast, content: {application/json: {schema: {$ref: '#/components/schemas/Forecast'}}}}
        default: *refusal
  /api/v1/chat:
    parameters: *clusters
    post:
      operationId: chat
      summary: Answer a question about the caller's jobs, and change nothing
      description: |
        With `Accept: application/x-ndjson` the reply is a line `{"progress": "…"}` for each step, and then one
        with the answer, or with the error.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ChatQuestion'}}}}
      responses:
        '200':
          description: The answer
          content: {application/json: {schema: {$ref: '#/components/schemas/ChatAnswer'}}, application/x-ndjson: {schema: *string}}
        default: *refusal
  /api/v1/tools/{tool}:
    parameters: *clusters
    post:
      operationId: callTool
      summary: Run one of the assistant's read-only tools on the caller's own jobs, with the arguments that `jobcoach mcp` lists
      parameters:
        - name: tool
          in: path
          required: true
          schema: {type: string, enum: [job_efficiency, why_job, list_jobs, list_failures, list_workloads, array_summary, gpu_use, compare_jobs, job_cost, savings, list_warnings,
            fair_share, next_maintenance, cluster_usage, predict_request, check_script, draft_script, monthly_report, site_limits, search_docs]}
      requestBody: {content: {application/json: {schema: {type: object, additionalProperties: true}}}}
      responses:
        '200': {description: Its result, content: {application/json: {schema: {$ref: '#/components/schemas/ToolOutput'}}}}
        default: *refusal
  /api/v1/jobs:
    parameters: *clusters
    get:
      operationId: listJobs
      summary: The last pass's running jobs, and then finished ones from the last to end
      parameters:
        - {name: user, in: query, description: 'For admins, who otherwise get all users; ~ is the caller', schema: *string}
        - {name: days, in: query, description: Leaves out jobs that ended earlier, schema: {type: integer, minimum: 0, maximum: 65535}}
        - {name: state, in: query, description: 'Keeps these. With any filter, a page before the last may be short or empty', schema: {type: array, items: *string}}
        - {name: name, in: query, description: 'Keeps these, in any case; * is any text', schema: {type: array, items: *string}}
        - {name: account, in: query, schema: {type: array, items: *string}}
        - {name: since, in: query, description: Keeps the jobs that ran after it; replaces days, schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Keeps the jobs that began before it, schema: {type: string, format: date-time}}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200': {description: A page, content: {application/json: {schema: {$ref: '#/components/schemas/JobsPage'}}}}
        default: *refusal
  /api/v1/search:
    parameters: *clusters
    get:
      operationId: searchJobs
      summary: Jobs of any age, filtered, sorted and added up. Those that run or wait come first
      description: The cursor reaches the first 10,000 jobs, and the CSV has all. A text has at most 256 bytes.
      parameters:
        - {name: user, in: query, description: 'The caller by default. Another user, or * for all, is for admins, and for a leader together with account', schema: *string}
        - {name: q, in: query, description: 'An id, or a part of a name or rule, in any case; * is any text', schema: *string}
        - {name: name, in: query, description: Whole names or rules; * is any text, schema: {type: array, items: *string}}
        - {name: array, in: query, description: "Keeps an array's tasks, or a job's attempts", schema: *string}
        - {name: state, in: query, description: 'unsuccessful is every bad ending, and finished leaves out jobs that run or wait', schema: {type: array, items: *string}}
        - {name: account, in: query, description: 'With user=*, a single account includes those below it', schema: {type: array, items: *string}}
        - {name: node, in: query, schema: *string}
        - {name: queue, in: query, schema: *string}
        - {name: month, in: query, description: 'Keeps the jobs that ran in it, such as 2026-03', schema: *string}
        - {name: from, in: query, description: "A year, month, day or time in the server's zone, or an RFC 3339 time", schema: *string}
        - {name: to, in: query, description: 'Like from; a year, month or day is included', schema: *string}
        - {name: sort, in: query, description: Amounts have the greatest first, schema: {type: string, default: newest, enum: [newest, waste, core-hours, gpu-hours, cost, elapsed, cores, memory, name, user]}}
        - {name: reverse, in: query, schema: {type: boolean, default: false}}
        - {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200':
          description: A page, or the whole list as CSV
          content: {application/json: {schema: {$ref: '#/components/schemas/FoundJobs'}}, text/csv: {schema: *string}}
        default: *refusal
  /api/v1/jobs/{id}:
    parameters: *clusters
    get:
      operationId: getJob
      summary: A job's last attempt
      parameters: [{$ref: '#/components/parameters/id'}]
      responses:
        '200': {description: The job, content: {application/json: {schema: {$ref: '#/components/schemas/Job'}}}}
        default: *refusal
  /api/v1/jobs/{id}/details:
    parameters: *clusters
    get:
      operationId: getDetails
      summary: A job with its script, its course and what to change
      parameters:
        - {$ref: '#/components/parameters/id'}
        - {name: tasks, in: query, description: Also list an array's tasks, schema: {type: boolean, default: false}}
      responses:
        '200': {description: The details, content: {application/json: {schema: {$ref: '#/components/schemas/Dossier'}}}}
        default: *refusal
  /api/v1/jobs/{id}/why:
    parameters: *clusters
    get:
      operationId: why
      summary: Why a job waits, and what the monitor decided
      parameters: [{$ref: '#/components/parameters/id'}]
      responses:
        '200': {description: The reasons, content: {application/json: {schema: {$ref: '#/components/schemas/Why'}}}}
        default: *refusal
  /api/v1/jobs/{id}/mean:
    parameters: *clusters
    get:
      operationId: getMean
      summary: The mean use of a job and of its owner's jobs just before it, as calccpu and calcmem give it
      parameters:
        - {$ref: '#/components/parameters/id'}
        - {name: of, in: query, schema: {type: string, enum: [cores, memory], default: cores}}
      responses:
        '200': {description: The mean, content: {application/json: {schema: {$ref: '#/components/schemas/Mean'}}}}
        default: *refusal
  /api/v1/jobs/{id}/answer:
    parameters: *clusters
    post:
      operationId: answer
      summary: Keep a job or array as it is; or resize it, which changes a waiting one now and is consent to restart a running one
      parameters: [{$ref: '#/components/parameters/id'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Answer'}}}}
      responses:
        '200': {description: It is noted, content: {application/json: {schema: {$ref: '#/components/schemas/Answered'}}}}
        default: *refusal
  /api/v1/workloads:
    parameters: *clusters
    get:
      operationId: listWorkloads
      summary: A user's workloads, the costliest first, each with its recommendation
      parameters:
        - {name: user, in: query, description: For admins, schema: *string}
        - {name: name, in: query, description: 'A part of the name, in any case', schema: *string}
        - {name: kind, in: query, description: 'script, array, snakemake, nextflow or name', schema: *string}
        - {name: days, in: query, description: 30 by default, schema: {type: integer}}
        - {name: risk, in: query, schema: {$ref: '#/components/schemas/Risk'}}
      responses:
        '200': {description: The workloads, content: {application/json: {schema: {$ref: '#/components/schemas/Workloads'}}}}
        default: *refusal
  /api/v1/report:
    parameters: *clusters
    get:
      operationId: getReport
      summary: A user's month
      parameters:
        - {name: user, in: query, description: For admins, schema: *string}
        - {$ref: '#/components/parameters/month'}
        - {name: risk, in: query, schema: {$ref: '#/components/schemas/Risk'}}
      responses:
        '200': {description: The report, content: {application/json: {schema: {$ref: '#/components/schemas/UserReport'}}}}
        default: *refusal
  /api/v1/hints:
    parameters: *clusters
    get:
      operationId: getHints
      summary: What the wrapper may say of the caller's scripts
      responses:
        '200':
          description: The wrapper's cache, whose fields can change with any release
          content: {application/json: {schema: {type: object, additionalProperties: true}}}
        default: *refusal
  /api/v1/mail:
    get:
      operationId: getMail
      summary: How often the caller gets advice by mail, and in which language
      responses:
        '200': {description: The choice, content: {application/json: {schema: {$ref: '#/components/schemas/Mail'}}}}
        default: *refusal
    put:
      operationId: setMail
      summary: Choose how often, or the language
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Mail'}}}}
      responses:
        '200': {description: The choice, content: {application/json: {schema: {$ref: '#/components/schemas/Mail'}}}}
        default: *refusal
  /api/v1/login:
    post:
      operationId: login
      summary: Make a link that signs the caller in to the pages, once and within 10 minutes
      responses:
        '200': {description: The link, content: {application/json: {schema: {$ref: '#/components/schemas/Link'}}}}
        default: *refusal
  /api/v1/cluster/report:
    parameters: *clusters
    get:
      operationId: getClusterReport
      summary: The cluster's month, for admins
      parameters: [{$ref: '#/components/parameters/month'}]
      responses:
        '200': {description: The report, content: {application/json: {schema: {$ref: '#/components/schemas/ClusterReport'}}}}
        default: *refusal
  /api/v1/cluster/profiles:
    parameters: *clusters
    get:
      operationId: listProfiles
      summary: The last month's users, the most idle core-hours first, for admins
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/cursor'}]
      responses:
        '200': {description: A page, content: {application/json: {schema: {$ref: '#/components/schemas/ProfilesPage'}}}}
        default: *refusal
  /api/v1/cluster/actions:
    parameters: *clusters
    get:
      operationId: listActions
      summary: The monitor's alerts, the last first, for admins
      parameters:
        - {name: days, in: query, description: How far back, schema: {type: integer, minimum: 1, maximum: 366, default: 7}}
        - {$ref: '#/components/parameters/limit'}
        - {$ref: '#/components/parameters/cursor'}
      responses:
        '200': {description: A page, content: {application/json: {schema: {$ref: '#/components/schemas/ActionsPage'}}}}
        default: *refusal
  /api/v1/cluster/summary:
    parameters: *clusters
    get:
      operationId: getSummary
      summary: What the monitor did and what mode enforce would have done, for admins
      parameters:
        - {name: days, in: query, description: How far back, schema: {type: integer, minimum: 0, maximum: 65535, default: 7}}
      responses:
        '200': {description: The summary, content: {application/json: {schema: {$ref: '#/components/schemas/Summary'}}}}
        default: *refusal
  /api/v1/cluster/outbox:
    parameters: *clusters
    get:
      operationId: listOutbox
      summary: Mail that waits, and then mail that was refused, for admins
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/cursor'}]
      responses:
        '200': {description: A page, content: {application/json: {schema: {$ref: '#/components/schemas/OutboxPage'}}}}
        default: *refusal
  /api/v1/nodes:
    parameters: *clusters
    get:
      operationId: getNodes
      summary: How busy each node and queue is, for admins
      responses:
        '200': {description: The cluster now, content: {application/json: {schema: {$ref: '#/components/schemas/Nodes'}}}}
        default: *refusal
  /api/v1/accounts/{account}/report:
    parameters: *clusters
    get:
      operationId: getAccountReport
      summary: The jobs of an account and those below it, for its coordinators, its leaders and admins
      parameters:
        - {name: account, in: path, required: true, schema: *string}
        - {$ref: '#/components/parameters/month'}
      responses:
        '200': {description: The report, content: {application/json: {schema: {$ref: '#/components/schemas/AccountReport'}}}}
        default: *refusal
  /api/v1/idle:
    parameters: *clusters
    get:
      operationId: listIdleJobs
      summary: The running jobs that were idle at the last pass
      parameters:
        - {name: user, in: query, description: 'For admins, who otherwise get all users; ~ is the caller', schema: *string}
        - {name: all, in: query, description: Refuses a caller who is no admin, schema: {type: boolean, default: false}}
      responses:
        '200': {description: The jobs, content: {application/json: {schema: {$ref: '#/components/schemas/IdleJobs'}}}}
        default: *refusal
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: From `jobcoach token create`.}
    munge:
      type: apiKey
      in: header
      name: Authorization
      description: |
        `Munge CREDENTIAL`, good for one request. Its payload names the method and the route, unescaped and without
        the site's prefix or a query: `munge -s 'jobcoach GET /api/v1/jobs'`.
  parameters:
    id: {name: id, in: path, required: true, description: 'Such as 1234, 1234_5 or 1234[5].server', schema: *string}
    cluster:
      name: cluster
      in: query
      description: |
        Names with commas between, or all. Without it, lists and reports have every cluster's jobs. An id that is on
        several clusters needs one, and so does any answer where the server has several.
      schema: *string
    defaultCluster: {name: default_cluster, in: query, description: 'The caller''s own, which an id or a script means if cluster is left out', schema: *string}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: The `next` of the page before, schema: *string}
    month: {name: month, in: query, description: 'Such as 2026-03, or any period as FIRST..LAST, such as 2026-01-15..2026-03; by default the last month with a job', schema: *string}
  responses:
    Refusal:
      description: |
        400 unusable request, 401 not signed in, 403 for admins or from another site, 404 no such job of yours,
        413 too long, 429 too fast, 500 a fault in the server, 503 the store, the scheduler or MUNGE does not answer.
        429 and 503 have Retry-After.
      content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties: {code: {type: string, description: 'The name of the status, such as not_found'}, message: *string}
    Readiness: {type: object, additionalProperties: {type: string, enum: [ok, unreachable]}}
    Risk: {type: string, description: 'The chance of falling short, up to 30%, such as 5%'}
    Script:
      type: object
      required: [script]
      properties: {script: *string, args: {type: array, maxItems: 200, items: *string, description: Those of sbatch or qsub}}
    Question:
      type: object
      description: Give a script or a job. A name is that of the script's file, and a user is for admins.
      properties: {script: *string, name: *string, job: *string, user: *string, risk: {$ref: '#/components/schemas/Risk'}}
    ChatQuestion:
      type: object
      description: A message has up to 4,000 characters besides a script. Of the history, the last 6 turns count.
      properties:
        message: *string
        script: *string
        script_name: *string
        history: {type: array, items: {type: object, properties: {question: *string, answer: *string}}}
    ChatAnswer:
      type: object
      description: The answer is Markdown. It joins model_text, which has passed the guard, and computed.
      required: [answer, computed]
      properties:
        answer: *string
        model_text: *string
        computed: *string
        sources: &sources {type: array, items: {$ref: '#/components/schemas/Source'}}
        jobs: {type: array, description: Those that the computed part names, items: {type: object, required: [id], properties: {id: *string, url: *string}}}
        note: {type: string, description: Why a model that is configured had no part}
        tools: {type: array, items: *string}
        guard_rejections: {type: integer}
        tokens: {type: integer}
    Source: {type: object, required: [number, title, source], properties: {number: {type: integer}, title: *string, source: *string, url: *string}}
    ToolOutput: {type: object, required: [text, facts], properties: {text: *string, facts: {type: object, additionalProperties: *string}, sources: *sources}}
    Answer: {type: object, required: [answer], properties: {answer: &answer {type: string, enum: [keep, resize]}}}
    Answered: {type: object, required: [answer, jobs], properties: {answer: *answer, jobs: {type: array, items: *string},
      waiting: {type: array, items: {$ref: '#/components/schemas/WaitingAnswer'}}}}
    Mail:
      type: object
      description: A request changes only what it names. A reply has the frequency, and the language's English name if one is chosen.
      minProperties: 1
      properties:
        frequency: {type: string, enum: [default, immediately, daily, weekly, never]}
        language: {type: string, description: 'That of a model''s explanations: a name, a code such as de, or default.'}
    Link: {type: object, required: [url], properties: {url: *string}}
    ProfilesPage:
      type: object
      required: [users]
      properties: {users: {type: array, items: {$ref: '#/components/schemas/UserProfile'}}, next: *string}
    ActionsPage:
      type: object
      required: [actions]
      properties: {actions: {type: array, items: {$ref: '#/components/schemas/Decision'}}, next: *string}
    OutboxPage:
      type: object
      required: [messages]
      properties: {messages: {type: array, items: {$ref: '#/components/schemas/Letter'}}, next: *string}
    JobsPage:
      type: object
      required: [jobs]
      properties: {jobs: {type: array, items: {$ref: '#/components/schemas/Job'}}, next: *string}
    FoundJobs:
      type: object
      required: [jobs, totals]
      properties:
        jobs: {type: array, items: {$ref: '#/components/schemas/Job'}}
        totals:
          type: object
          description: Of the whole list, each job with its whole run
          properties: {jobs: {type: integer}, states: {type: object, additionalProperties: {type: integer}}, core_hours: {type: number},
            gpu_hours: {type: number}, waste: {type: number}, cost: {type: number}}
        currency: *string
        notes: {type: array, items: *string, description: What the list may lack}
        next: *string
    Dossier:
      type: object
      required: [job, advice, decisions]
      properties: {job: {$ref: '#/components/schemas/Job'}, advice: {type: array, items: {$ref: '#/components/schemas/Advice'}},
        script: *string, findings: {type: array, items: {$ref: '#/components/schemas/Finding'}},
        course: {$ref: '#/components/schemas/Course'}, warning: {$ref: '#/components/schemas/Decision'},
        array: {$ref: '#/components/schemas/Array'},
        notes: {type: array, items: *string}, attempts: {type: integer}, tasks: {type: array, items: {$ref: '#/components/schemas/Job'}},
        decisions: {type: array, items: {$ref: '#/components/schemas/Decision'}},
        diagnosis: {$ref: '#/components/schemas/Diagnosis'}}
    Mean:
      type: object
      description: The mean is in cores or bytes, and means nothing if jobs is 0.
      required: [job, user, mean, jobs]
      properties: {job: *string, user: *string, mean: {type: number}, jobs: {type: integer}}
    Summary:
      type: object
      required: [jobs, classes, alerts, reasons, restarted, would_restart]
      properties: {jobs: {type: integer}, classes: &counts {type: object, additionalProperties: {type: integer}}, alerts: *counts, reasons: *counts,
        reason_codes: *counts, mail: *counts, restarted: {$ref: '#/components/schemas/Restarts'}, would_restart: {$ref: '#/components/schemas/Restarts'}}
    Restarts:
      type: object
      required: [jobs, by_user, cores_freed, work_lost_core_hours]
      properties: {jobs: {type: integer}, by_user: *counts, cores_freed: {type: integer},
        core_hours_at_stake: {type: number}, work_lost_core_hours: {type: number}}
    Why:
      type: object
      required: [job, decisions]
      properties: {job: *string, cluster: *string, state: *string, waiting: *string, summary: *string, cause: *string,
        array: {$ref: '#/components/schemas/Array'},
        explanation: {type: array, items: *string}, stuck: &boolean {type: boolean}, waiting_tasks: &integer {type: integer, format: int64}, submit: &time {type: string, format: date-time}, estimated_start: *time,
        jobs_ahead: *integer, cap: {$ref: '#/components/schemas/Cap'},
        windows: {type: array, items: {$ref: '#/components/schemas/Window'}}, width: {$ref: '#/components/schemas/Width'},
        remedies: {type: array, items: {$ref: '#/components/schemas/Remedy'}},
        decisions: {type: array, items: {$ref: '#/components/schemas/Decision'}},
        exit_code: *integer, signal: *integer, log: *string, evidence: {type: array, items: *string}, log_unread: *string, earlier_error: *boolean,
        meaning: *string, fix: *string, fix_is_recommendation: *boolean, edits: {type: array, items: {$ref: '#/components/schemas/Edit'}},
        findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}, storm: {$ref: '#/components/schemas/Storm'},
        short: {type: array, items: {$ref: '#/components/schemas/Shortage'}}, limits: {type: array, items: {$ref: '#/components/schemas/SharedLimit'}},
        fair_share: {$ref: '#/components/schemas/FairShare'}, hidden: {type: array, items: *string}}
    LintReport:
      type: object
      required: [path, scheduler, request, findings]
      properties: {path: *string, scheduler: *string, request: {$ref: '#/components/schemas/Request'},
        limits_reached: {type: array, items: *string, description: What went unchecked because of a limit},
        findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}}
    Forecast:
      type: object
      required: [subject, cores, memory, time, has_script, edits, directives]
      properties: {subject: *string, work: *string, cores: {$ref: '#/components/schemas/Suggestion'},
        memory: {$ref: '#/components/schemas/Suggestion'}, time: {$ref: '#/components/schemas/Suggestion'}, has_script: *boolean, overridden: *boolean,
        recommended: {$ref: '#/components/schemas/Recommended'}, notes: {type: array, items: *string},
        edits: {type: array, items: {$ref: '#/components/schemas/Edit'}}, directives: {type: array, items: *string},
        storm: {$ref: '#/components/schemas/Storm'}}
    UserReport:
      type: object
      required: [user, usage, trend, changes, profile]
      properties: {user: *string, month: *string, partial: *boolean, usage: {$ref: '#/components/schemas/Usage'},
        gpu_workloads: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        since: *time, until: *time, currency: *string, allocations: {type: array, items: {$ref: '#/components/schemas/Allocation'}},
        trend: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        cluster: *string, clusters: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        changes: {type: array, items: {$ref: '#/components/schemas/Change'}}, profile: {$ref: '#/components/schemas/Profile'},
        storms: {type: array, items: {$ref: '#/components/schemas/Storm'}}}
    ClusterReport:
      type: object
      required: [usage, trend, users, accounts, queues, classes, advice, groups]
      properties: {month: *string, partial: *boolean, usage: {$ref: '#/components/schemas/Usage'},
        trend: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        cluster: *string, clusters: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        users: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        accounts: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        queues: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        classes: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        gpu_users: {type: array, items: {$ref: '#/components/schemas/Usage'}}, gpu_accounts: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        since: *time, until: *time, currency: *string, allocations: {type: array, items: {$ref: '#/components/schemas/Allocation'}},
        advice: {type: array, items: {$ref: '#/components/schemas/Outcome'}},
        groups: {type: array, items: {$ref: '#/components/schemas/Group'}}}
    UserProfile:
      type: object
      required: [name, jobs, core_hours, profile]
      properties: {name: *string, jobs: *integer, core_hours: &number {type: number}, gpu_hours: *number, cores: {$ref: '#/components/schemas/Share'},
        memory: {$ref: '#/components/schemas/Share'}, time: {$ref: '#/components/schemas/Share'},
        gpus: {$ref: '#/components/schemas/Share'}, killed: *integer,
        billing_hours: *number, billed_jobs: *integer, cost: *number, unpriced_jobs: *integer, profile: {$ref: '#/components/schemas/Profile'}}
    Letter:
      type: object
      required: [id, queued, about]
      properties: {id: *string, queued: *time, cluster: *string, user: *string, about: *string, refused: *string,
        state: {type: string, enum: [queued, refused]}, last_error: *string, address: *string}
    Nodes:
      type: object
      required: [nodes, queues]
      properties: {cluster: *string, at: *time, nodes: {type: array, items: {$ref: '#/components/schemas/Node'}},
        queues: {type: array, items: {$ref: '#/components/schemas/Queue'}}, jobs_hidden: *boolean}
    AgentReport:
      type: object
      required: [node, at]
      properties: {node: *string, cluster: *string, at: *time, cores_used: *number, load: *number, mem_used_bytes: *integer, disk_used: *number,
        cpu_celsius: *number, jobs: {type: array, items: {$ref: '#/components/schemas/AgentUse'}}}
    Job:
      type: object
      required: [id, state]
      properties: {id: *string, serial: *integer, cluster: *string, several_clusters: *boolean, user: *string, name: *string, state: *string, account: *string,
        queue: *string, qos: *string, reservation: *string, nodes: {type: array, items: *string}, submit: *time, start: *time,
        end: *time, cores: *integer, cores_asked: *integer, gpus: *integer, time_limit_seconds: *number, mem_bytes: *integer,
        elapsed_seconds: *number, cpu_seconds: *number, mem_peak_bytes: *integer, vmem_peak_bytes: *integer, gpus_used: *number,
        waste: {type: number, description: 'In core-hours or their equivalent; only in a search'},
        shares_gpus: *boolean, gpu_activity: {type: object, properties: {idle_seconds: *number, worked: *boolean}},
        profile: {$ref: '#/components/schemas/JobProfile'}, first_node_only: *boolean, mem_uneven_bytes: *integer, work: *string, script_id: *string,
        interactive: *boolean, no_rerun: *boolean, restarts: *integer, answer: *string, answered_by: *string, waiting: *string, stuck: *boolean,
        hosts: {$ref: '#/components/schemas/Hosts'}, class: *string, labels: {$ref: '#/components/schemas/Labels'},
        original_request: {$ref: '#/components/schemas/Size'},
        cpu_time_limit_seconds: *number, scheduler_state: *string, killed_step: *string, threads_per_core: *integer, confined: *boolean,
        mem_peak_has_cache: *boolean, mem_peak_floor_bytes: *integer, mem_peak_source: *string, stays_on_first_node: *boolean,
        unknown_because: {type: object, properties: {cpu: *string, memory: *string}},
        gpu_devices: {type: array, items: {$ref: '#/components/schemas/GPUDevice'}}, gpu_type: *string, billing: *integer, cost: *number, currency: *string,
        lately: {type: object, properties: {busy: *boolean, quiet_seconds: *number, cores_used: *number}},
        idle: {type: object, description: Only in the list of idle jobs,
          properties: {cores: *integer, cores_used: *number, cores_idle_seconds: *number, gpus: *integer, gpus_idle_seconds: *number}},
        layout: *string, recommended: {$ref: '#/components/schemas/Recommended'},
        exit_code: *integer, signal: *integer, failed_step: *string, failure: {$ref: '#/components/schemas/Failure'}}
    Advice:
      type: object
      required: [kind]
      properties: {kind: *string, suggested_cores: *integer, suggested_mem_bytes: *integer, suggested_time_seconds: *number, suggested_cpu_time_seconds: *number,
        suggested_nodes: *integer, suggested_gpus: *integer, suggested_gpu_type: *string, recommended: {$ref: '#/components/schemas/Recommended'},
        lately_seconds: *number, recent_load: *number, peak_load: *number,
        edits: {type: array, items: {$ref: '#/components/schemas/Edit'}}, instead: *string, overridden: *boolean,
        bundle: {$ref: '#/components/schemas/Bundle'}, pipeline: {$ref: '#/components/schemas/Pipeline'}}
    Bundle:
      type: object
      properties: {jobs: *integer, mean_seconds: *number, size: *integer}
    Pipeline:
      type: object
      properties: {engine: *string, rule: *string, group: *boolean}
    Workloads:
      type: object
      required: [workloads]
      properties: {workloads: {type: array, items: {$ref: '#/components/schemas/Workload'}}, more: *integer}
    Workload:
      type: object
      required: [name, kind, user, runs, states]
      properties: {name: *string, kind: *string, user: *string, cluster: *string, runs: *integer,
        states: &counts {type: object, additionalProperties: *integer}, last_job: *string, last_end: *time,
        request: {type: object, properties: {cores: *integer, mem_bytes: *integer, time_seconds: *number, gpus: *integer}},
        core_hours: *number, waste_core_hours: *number, recommended: {$ref: '#/components/schemas/Recommended'},
        bundle: {$ref: '#/components/schemas/Bundle'}, edits: {type: array, items: {$ref: '#/components/schemas/Edit'}},
        notes: {type: array, items: *string},
        rule: {type: object, properties: {name: *string, cores: *integer, mem_bytes: *integer, time_seconds: *number,
          max_mem_bytes: *integer, max_time_seconds: *number, snakemake8: *boolean}}}
    Array:
      type: object
      required: [id, tasks, states]
      properties: {id: *string, tasks: *integer, states: *counts, causes: *counts,
        failures: {type: array, items: {type: object, properties: {cause: *string, count: *integer, tasks: *string, example: *string}}},
        cores: &arrayUse {type: object, properties: {median: *number, most: *number, most_is_bound: *boolean, tasks: *integer}},
        memory: *arrayUse, time: *arrayUse, outlier_count: *integer,
        outliers: {type: array, items: {type: object, properties: {id: *string, state: *string, mem_bytes: *integer, elapsed_seconds: *number}}},
        failed_tasks: *string, cancelled_tasks: *string, rerun: *string, rerun_doubt: *string,
        two_sizes: {type: object, properties: {saved_gib_hours: *number, saved_limit_hours: *number,
          small: &arraySize {type: object, properties: {count: *integer, tasks: *string, mem_bytes: *integer, time_seconds: *number, options: *string}},
          large: *arraySize}}}
    Finding:
      type: object
      required: [rule, severity, message, fix]
      properties: {rule: *string, severity: {type: string, enum: [error, warning, note]}, line: *integer, column: *integer,
        end_line: *integer, end_column: *integer, message: *string, fix: *string,
        edits: {type: array, items: {type: object, properties: {line: *integer, column: *integer, end_line: *integer, end_column: *integer, text: *string}}}}
    Course:
      type: object
      required: [step_seconds, cores_used, cores_wanted, mem_bytes]
      properties: {step_seconds: *number, cores_used: {type: array, items: *number}, cores_wanted: {type: array, items: *number},
        mem_bytes: {type: array, items: *integer}, tree: {type: array, items: {$ref: '#/components/schemas/Process'}}}
    Decision:
      type: object
      required: [at, job, user, action, text]
      properties: {at: *time, job: *string, cluster: *string, user: *string, kind: *string, action: *string, suggested_cores: *integer,
        suggested_mem_bytes: *integer, suggested_time_seconds: *number, suggested_cpu_time_seconds: *number, suggested_nodes: *integer, suggested_gpus: *integer,
        recommended: {$ref: '#/components/schemas/Recommended'}, class: *string, by: *string,
        reason_code: {type: string, description: 'Why no more was done, such as too_young or kept. A reason that was stored with no code is other.'},
        would: *string, reason: *string, dry_run: *boolean, cores: *integer, cores_used: *number, elapsed_seconds: *number,
        resizing: {$ref: '#/components/schemas/Resizing'},
        grace_seconds: *number, text: *string, delivery: {$ref: '#/components/schemas/Delivery'}, rerun: {$ref: '#/components/schemas/Rerun'}}
    Rerun:
      type: object
      description: What is known of starting the script again. With no basis, that needs consent.
      properties: {basis: {type: string, enum: [proof, script, no_danger_seen]}, doubt: *string, unsafe: *boolean,
        outputs: {type: array, items: *string}, stopped_after_seconds: *number}
    Delivery:
      type: object
      description: What became of a decision's mail. Its action is only what was decided.
      required: [state, at]
      properties: {state: {type: string, enum: [digest, queued, sent, sent_to_admins, refused, withdrawn, dropped]},
        at: *time, error: *string, reason_code: *string, reason: *string}
    Cap:
      type: object
      required: [holder, limit_core_seconds, held_core_seconds, remaining_core_seconds]
      properties: {holder: *string, limit_core_seconds: *number, held_core_seconds: *number, remaining_core_seconds: *number,
        needed_core_seconds: *number, fits_at: *time}
    Window:
      type: object
      required: [cores]
      properties: {cores: *integer, until: *time}
    Width:
      type: object
      required: [nodes, queue_nodes, collect_seconds, idle_node_seconds, month_share, efficiency]
      properties: {nodes: *integer, queue_nodes: *integer, collect_seconds: *number, idle_node_seconds: *number, month_share: *number,
        efficiency: *number}
    Remedy:
      type: object
      required: [kind, text]
      properties: {kind: *string, text: *string, command: *string, cores: *integer, mem_bytes: *integer, time_limit_seconds: *number}
    Shortage:
      type: object
      description: What the nodes lack for a job now. Memory is in bytes.
      properties: {resource: &resource {type: string, enum: [cores, memory, gpus, nodes, jobs]}, needed: *integer, free: *integer}
    SharedLimit:
      type: object
      description: A limit on some running jobs together that has no room for a job. Memory is in bytes.
      properties: {holder: *string, resource: *resource, limit: *integer, used: *integer, needed: *integer}
    FairShare: {type: object, properties: {points: *number, most: *number, ahead: *number}}
    Size: {type: object, properties: {cores: *integer, mem_bytes: *integer, time_limit_seconds: *number}}
    Resizing:
      type: object
      description: A change to the request of jobs that have not started.
      properties: {count: *integer, array: *boolean, from: &size {$ref: '#/components/schemas/Size'}, to: *size, runs: *integer, peak_cores: *number,
        notes: {type: array, items: *string}}
    WaitingAnswer:
      type: object
      description: What became of a waiting job, or of an array's tasks that wait alike. One that is relayed is for its cluster's monitor to carry out.
      required: [job]
      properties: {job: *string, count: *integer, array: *boolean, from: *size, to: *size, runs: *integer, peak_cores: *number,
        notes: {type: array, items: *string}, relayed: *boolean, undoable: *boolean}
    Request:
      type: object
      properties: {nodes: *integer, tasks: *integer, cpus_per_task: *integer, cores: *integer, mem_per_node_bytes: *integer,
        mem_per_cpu_bytes: *integer, mem_bytes: *integer, time_seconds: *integer, gpus: *integer, queue: *string, name: *string}
    Suggestion:
      type: object
      required: [verdict]
      properties: {verdict: *string, requested: *number, suggested: *number, risk: *number, runs: {type: array, items: *string},
        most_used: *number, match: *string, bolder: {$ref: '#/components/schemas/Suggestion'}, killed: *integer}
    Edit:
      type: object
      properties: {line: *integer, before: *string, after: *string}
    Usage:
      type: object
      required: [name, jobs, core_hours]
      properties: {name: *string, jobs: *integer, core_hours: *number, gpu_hours: *number, cores: {$ref: '#/components/schemas/Share'},
        memory: {$ref: '#/components/schemas/Share'}, time: {$ref: '#/components/schemas/Share'},
        gpus: {$ref: '#/components/schemas/Share'}, killed: *integer,
        billing_hours: *number, billed_jobs: *integer, cost: *number, unpriced_jobs: *integer}
    Change:
      type: object
      required: [kind, last_job, jobs, most_used, saving]
      properties: {kind: *string, suggested_cores: *integer, suggested_mem_bytes: *integer, suggested_time_seconds: *number, suggested_cpu_time_seconds: *number,
        suggested_nodes: *integer, suggested_gpus: *integer, suggested_gpu_type: *string, recommended: {$ref: '#/components/schemas/Recommended'},
        lately_seconds: *number, recent_load: *number, peak_load: *number,
        edits: {type: array, items: {$ref: '#/components/schemas/Edit'}}, instead: *string, overridden: *boolean,
        bundle: {$ref: '#/components/schemas/Bundle'}, pipeline: {$ref: '#/components/schemas/Pipeline'},
        last_job: {$ref: '#/components/schemas/Job'}, jobs: *integer, most_used: *number, saving: *number, risk: *number}
    Profile:
      type: object
      required: [habits]
      properties: {habits: {type: array, items: {$ref: '#/components/schemas/Estimate'}},
        focus: {$ref: '#/components/schemas/Estimate'}}
    Outcome:
      type: object
      required: [kind, followed, not_followed, no_later_run]
      properties: {kind: *string, followed: *integer, not_followed: *integer, no_later_run: *integer}
    Group:
      type: object
      required: [habits, users]
      properties: {habits: {type: array, items: *string}, users: {type: array, items: *string}}
    Share:
      type: object
      required: [requested, used]
      properties: {requested: *number, used: *number}
    Node:
      type: object
      required: [name, cores]
      properties: {name: *string, state: *string, cores: *integer, cores_allocated: *integer, cores_used: *number, load: *number,
        mem_bytes: *integer, mem_allocated_bytes: *integer, mem_used_bytes: *integer, mem_used_estimated: *boolean, disk_used: *number,
        cpu_celsius: *number, agent_at: *time, mark: *string}
    Queue:
      type: object
      required: [name, running, waiting]
      properties: {name: *string, running: *integer, waiting: *integer}
    AgentUse:
      type: object
      required: [id, end, span_seconds]
      properties: {id: *string, user: *string, end: *time, span_seconds: *number, cores_used: *number, cores_wanted: *number,
        threads: *integer, mem_bytes: *integer, vmem_bytes: *integer, program: *string, busy_threads: *integer, gpus_used: *number,
        levels: {type: array, items: {$ref: '#/components/schemas/Level'}},
        gpus: {type: array, items: {$ref: '#/components/schemas/Device'}}, gpu_devices: {type: array, items: {$ref: '#/components/schemas/GPUDevice'}},
        tree: {type: array, items: {$ref: '#/components/schemas/Process'}}}
    JobProfile:
      type: object
      required: [cores_used, recent_cores_wanted, peak_cores_wanted]
      properties: {cores_used: *number, recent_cores_wanted: *number, peak_cores_wanted: *number, program: *string,
        busy_threads: *integer, narrow_seconds: *number, gpu_idle_seconds: *number, gpu_worked: *boolean}
    Hosts:
      type: object
      properties: {cores: *integer, mem_bytes: *integer, load: *number, idle: {type: array, items: *string}}
    Recommended:
      type: object
      description: What to ask for next time. A resource is present only where a change is advised.
      required: [runs]
      properties: {cores: *integer, mem_bytes: *integer, time_seconds: *number, cpu_time_seconds: *number, gpus: *integer, nodes: *integer, runs: *integer,
        gpu_type: *string}
    Labels:
      type: object
      properties: {cores: *string, memory: *string, time: *string, gpus: *string}
    Process:
      type: object
      required: [pid, depth, program, threads, busy_threads, cores_wanted]
      properties: {pid: *integer, depth: *integer, program: *string, threads: *integer, busy_threads: *integer, cores_wanted: *number}
    Estimate:
      type: object
      required: [habit, share, low, high, jobs]
      properties: {habit: *string, share: *number, low: *number, high: *number, jobs: *integer, cluster_share: *number,
        improved: {$ref: '#/components/schemas/HabitChange'}}
    Level:
      type: object
      required: [cores_wanted, span_seconds]
      properties: {cores_wanted: *number, span_seconds: *number}
    Device:
      type: object
      required: [index]
      properties: {index: *integer, busy: *number, mem_bytes: *integer}
    HabitChange:
      type: object
      required: [before, lately]
      properties: {before: *number, lately: *number}
    Diagnosis:
      type: object
      description: Why a job failed, and what to do.
      required: [cause]
      properties: {cause: *string,
        exit_code: *integer, signal: *integer, log: *string, evidence: {type: array, items: *string}, log_unread: *string, earlier_error: *boolean,
        meaning: *string, fix: *string, fix_is_recommendation: *boolean, edits: {type: array, items: {$ref: '#/components/schemas/Edit'}},
        findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}, storm: {$ref: '#/components/schemas/Storm'}}
    Failure:
      type: object
      description: What a job's logs show, with secrets removed.
      required: [cause]
      properties: {cause: *string, signature: *string, subject: *string, log: *string, evidence: {type: array, items: *string},
        unread: *string, exit_code: *integer, needs_memory: *boolean}
    Storm:
      type: object
      description: A workload's last runs, which all failed for one cause.
      required: [jobs, cause, example]
      properties: {name: *string, jobs: *integer, cause: *string, example: *string, core_hours: *number, longest_seconds: *number}
    GPUDevice:
      type: object
      required: [busy]
      properties: {node: *string, id: *string, busy: *number, mem_peak_bytes: *integer, mem_total_bytes: *integer}
    Allocation:
      type: object
      required: [resource, limit_hours, used_hours, left_hours]
      properties: {account: *string, user: *string, queue: *string, qos: *string, cluster: *string, resource: *string,
        limit_hours: *number, used_hours: *number, left_hours: *number, half_life_seconds: *number, reset: *string}
    AccountReport:
      type: object
      required: [account, usage, trend, users, accounts, queues]
      properties: {account: *string, month: *string, partial: *boolean, usage: {$ref: '#/components/schemas/Usage'},
        since: *time, until: *time, currency: *string, allocations: {type: array, items: {$ref: '#/components/schemas/Allocation'}},
        trend: {type: array, items: {$ref: '#/components/schemas/Usage'}}, cluster: *string,
        clusters: {type: array, items: {$ref: '#/components/schemas/Usage'}}, users: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        accounts: {type: array, items: {$ref: '#/components/schemas/Usage'}}, queues: {type: array, items: {$ref: '#/components/schemas/Usage'}},
        gpu_users: {type: array, items: {$ref: '#/components/schemas/Usage'}}, sub_accounts_unknown: *boolean, clusters_left_out: *boolean}
    IdleJobs:
      type: object
      required: [jobs, running]
      properties: {jobs: {type: array, items: {$ref: '#/components/schemas/Job'}}, user: *string, running: *integer,
        too_young: *integer, unmeasured: *integer, exempt: *integer, gpus_unmeasured: *integer, nodes_busy: {type: array, items: *string}}
