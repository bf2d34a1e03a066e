openapi: 3.1.0
info:
  title: placer
  version: 1.1.0
  summary: In which order filtering services run, and on which machine of a chain.
  description: >-
    Send an instance (services, an objective and perhaps a chain of processors) and get the plan
    with the least latency, period or cost, with a true lower bound beside it. Errors are RFC 9457
    problem details with a stable `code`. Every reply carries `X-Request-Id`: the request's own, if
    it sent one. The log repeats that and a W3C `traceparent`. Later releases add
    fields and codes, so clients should pass over those they do not know.
servers:
  - url: /
security:
  - bearer: []
  - {}
tags:
  - name: Solving
    description: One request, one answer. Nothing is stored.
  - name: Jobs
    description: Stored solves that outlive the connection and the daemon.
  - name: Service
    description: These never wait for a solver.

paths:
  /v1/solve:
    post:
      operationId: solve
      tags: [Solving]
      summary: Solve an instance
      description: Answers when the solve ends. Hanging up stops it.
      parameters:
        - $ref: "#/components/parameters/Objective"
        - $ref: "#/components/parameters/Processors"
        - $ref: "#/components/parameters/Links"
        - $ref: "#/components/parameters/Base"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/Table"
        - $ref: "#/components/parameters/Overrides"
      requestBody: {$ref: "#/components/requestBodies/Instance"}
      responses:
        "200":
          description: The result. Reaching a limit and proving infeasibility are results too.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/Full"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/solve/batch:
    post:
      operationId: solveBatch
      tags: [Solving]
      summary: Solve several instances
      description: Each has its own options. A bad instance gives a problem in its place.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Batch"}
      responses:
        "200":
          description: One entry for each instance, in order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BatchResults"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/Full"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/evaluate:
    post:
      operationId: evaluate
      tags: [Solving]
      summary: Evaluate the current plan
      description: Measures and checks the instance's `current_plan`, without solving.
      parameters:
        - $ref: "#/components/parameters/Objective"
        - $ref: "#/components/parameters/Processors"
        - $ref: "#/components/parameters/Links"
        - $ref: "#/components/parameters/Base"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/Table"
        - $ref: "#/components/parameters/Overrides"
      requestBody: {$ref: "#/components/requestBodies/Instance"}
      responses:
        "200":
          description: The plan's figures and the rules that it breaks.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Evaluation"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/validate:
    post:
      operationId: validate
      tags: [Solving]
      summary: Check an instance
      description: Names its problem and complexity, or lists every fault.
      parameters:
        - $ref: "#/components/parameters/Objective"
        - $ref: "#/components/parameters/Processors"
        - $ref: "#/components/parameters/Links"
        - $ref: "#/components/parameters/Base"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/Table"
        - $ref: "#/components/parameters/Overrides"
      requestBody: {$ref: "#/components/requestBodies/Instance"}
      responses:
        "200":
          description: The instance is valid.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Validation"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/jobs:
    post:
      operationId: submitJob
      tags: [Jobs]
      summary: Submit a job
      description: The reply follows the commit to the store, so an acknowledged job survives a crash.
      parameters:
        - $ref: "#/components/parameters/Wait"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Name"
        - $ref: "#/components/parameters/Label"
        - $ref: "#/components/parameters/Objective"
        - $ref: "#/components/parameters/Processors"
        - $ref: "#/components/parameters/Links"
        - $ref: "#/components/parameters/Base"
        - $ref: "#/components/parameters/Decimal"
        - $ref: "#/components/parameters/Table"
        - $ref: "#/components/parameters/Overrides"
      requestBody: {$ref: "#/components/requestBodies/Instance"}
      responses:
        "200":
          description: The job ended within the wait.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "202":
          description: The job is stored.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/Full"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}
    get:
      operationId: listJobs
      tags: [Jobs]
      summary: List jobs
      description: The caller's jobs, newest first. Their results leave out the plan.
      parameters:
        - name: state
          in: query
          description: Only jobs in this state.
          schema: {$ref: "#/components/schemas/JobState"}
        - name: label
          in: query
          description: "`KEY=VALUE`, once for each label. Only jobs that have them all."
          schema: {type: array, maxItems: 16, items: {type: string}}
        - name: id_prefix
          in: query
          description: Only jobs whose id begins with this.
          schema: {type: string, pattern: "^[0-9a-f]{4,32}$"}
        - name: limit
          in: query
          description: The most jobs on a page. Larger values than 1000 count as 1000.
          schema: {type: integer, minimum: 1, default: 50}
        - name: cursor
          in: query
          description: The `next_cursor` of the page before. It is opaque, and any other value is refused.
          schema: {type: string}
      responses:
        "200":
          description: A page of jobs.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobList"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJob
      tags: [Jobs]
      summary: Read or wait for a job
      description: Reading never deletes.
      parameters:
        - $ref: "#/components/parameters/Wait"
        - $ref: "#/components/parameters/Prefer"
      responses:
        "200":
          description: The job, in whichever state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}
    delete:
      operationId: deleteJob
      tags: [Jobs]
      summary: Stop and remove a job
      responses:
        "204":
          description: The job is gone.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/jobs/{id}/instance:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJobInstance
      tags: [Jobs]
      summary: Read a job's instance
      description: >-
        Byte for byte as submitted. A table, another encoding than UTF-8, or a body completed by
        query parameters comes back as the equivalent JSON.
      responses:
        "200":
          description: The instance.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Instance"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/jobs/{id}/events:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: streamJobEvents
      tags: [Jobs]
      summary: Follow a job
      description: >-
        Server-sent events: `state` (data: a Job), `plan` (a Result) and `bound` (a Bound). The
        stream begins with `state` and the best plan so far, and ends after the `state` that ends
        the job. A slow reader skips to the latest plan and bound. If it ends earlier, the job was
        deleted or the daemon is restarting or short of memory: connect again.
      responses:
        "200":
          description: The stream.
          content:
            text/event-stream:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/jobs/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/JobId"
    post:
      operationId: cancelJob
      tags: [Jobs]
      summary: Cancel a job
      description: It keeps its best plan. Repeatable; a job that has ended stays as it is.
      responses:
        "200":
          description: The job.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Job"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /healthz:
    get:
      operationId: getHealth
      tags: [Service]
      summary: Whether the process is alive
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        default: {$ref: "#/components/responses/Refused"}

  /readyz:
    get:
      operationId: getReadiness
      tags: [Service]
      summary: Whether jobs can be submitted
      description: 503 while draining, and while the store is full or out of reach.
      security: []
      responses:
        "200":
          description: They can.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Refused"}

  /metrics:
    get:
      operationId: getMetrics
      tags: [Service]
      summary: Prometheus metrics
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        default: {$ref: "#/components/responses/Refused"}

  /v1/openapi.json:
    get:
      operationId: getDescription
      tags: [Service]
      summary: This description
      security: []
      responses:
        "200":
          description: OpenAPI 3.1, in one file.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Refused"}

  /:
    get:
      operationId: getPage
      tags: [Service]
      summary: The web page
      security: []
      responses:
        "200":
          description: The page. Its files are under `/assets/`.
          content:
            text/html:
              schema: {type: string}
        "304":
          description: It has not changed.
        default: {$ref: "#/components/responses/Refused"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: Needed if the daemon has a `tokens_file`. Each token sees only its own jobs.

  parameters:
    JobId:
      name: id
      in: path
      required: true
      description: The job's id.
      schema: {type: string}
    Wait:
      name: wait_ms
      in: query
      description: How long to wait for the job to end. Cut to the server's `max_wait_ms`.
      schema: {type: integer, minimum: 0, default: 0}
    Prefer:
      name: Prefer
      in: header
      description: "`wait=SECONDS`, if `wait_ms` is not given."
      schema: {type: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: The same key with the same body gives the same job, for as long as that is kept.
      schema: {type: string, minLength: 1, maxLength: 255}
    Name:
      name: name
      in: query
      description: What to call the job, for a table or to override the body.
      schema: {type: string, maxLength: 256}
    Label:
      name: label
      in: query
      description: "`KEY=VALUE`, once for each label. They are added to the body's `labels`."
      schema: {type: array, maxItems: 16, items: {type: string}}
    Objective:
      name: objective
      in: query
      description: For a table, or to override the body.
      schema: {type: string, enum: [latency, period, cost]}
    Processors:
      name: processors
      in: query
      description: "`edge:1,cloud:8` (names with speeds), or a JSON array."
      schema: {type: string}
    Links:
      name: links
      in: query
      description: "`0,10,1`, or a JSON array."
      schema: {type: string}
    Base:
      name: base
      in: query
      description: A JSON object with any of an instance's fields; all else overrides it.
      schema: {type: string}
    Table:
      name: table
      in: query
      description: >-
        With `sample`, the table has a column for each service of `base` and a row for each record,
        and gives those services their `passes`.
      schema: {type: string, enum: [services, sample], default: services}
    Decimal:
      name: decimal
      in: query
      description: The decimal mark of a table whose numbers could be read either way.
      schema: {type: string, enum: [point, comma]}
    Overrides:
      name: overrides
      in: query
      style: form
      explode: true
      description: >-
        Further parameters, each under its own name: `ordering`, `time_unit`, `input_size`, `row_size`,
        `arrival_rate`, `overlap`, `max_period`, `max_latency`, `max_cost`, `max_replicas`,
        `current_plan`, each member of `options`, and these lists: `quotas` (`tokens:30`),
        `replicas` (`edge:4,cloud:1-8`), `prices` (`edge:0.1`), `split` (`cloud`) and `occupies`
        (`both,sender,both`).
      schema:
        type: object
        additionalProperties: {type: [string, number, boolean]}

  headers:
    Location:
      required: true
      description: The job's path.
      schema: {type: string}
    RetryAfter:
      required: true
      description: Seconds to wait before trying again.
      schema: {type: string}

  requestBodies:
    Instance:
      required: true
      description: >-
        Read as JSON whatever its type, unless it is `text/csv` or `text/tab-separated-values`:
        then it is a table of services, and the query parameters give the rest. A `charset` names the
        encoding of a table, or of JSON that is not UTF-8.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Instance"}
        text/csv:
          schema: {type: string}

  responses:
    BadRequest:
      description: "`invalid_json` (with `line` and `column`), `invalid_parameter` or `invalid_request`."
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unauthorized:
      description: "`unauthorized`: the token is missing or not known."
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    NotFound:
      description: "`not_found`: there is no such job, or it is another token's."
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    TooLarge:
      description: "`limit_exceeded`: `limit` names the setting and `maximum` gives its value."
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unprocessable:
      description: "`invalid_instance`, with every fault in `errors`, or `idempotency_key_reused`."
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Full:
      description: "`queue_full` or `quota_exceeded`."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unavailable:
      description: "`draining`, `store_unavailable`, `overloaded` or `out_of_memory`."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Refused:
      description: >-
        403 `forbidden_host` or `forbidden_origin`, 405 `method_not_allowed`, 408
        `request_timeout`, 415 `unsupported_encoding`, 500 `internal_error`, or one of the above.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Instance:
      $ref: instance.schema.json

    Batch:
      type: object
      required: [instances]
      additionalProperties: false
      properties:
        instances:
          type: array
          items: {$ref: "#/components/schemas/Instance"}

    BatchResults:
      type: object
      required: [results]
      properties:
        results:
          type: array
          description: An entry with a `code` is a problem.
          items:
            oneOf:
              - $ref: "#/components/schemas/Result"
              - $ref: "#/components/schemas/Problem"

    ProblemName:
      type: string
      pattern: ^[OF][PA][CN]-(PER|LAT|COST)$
      description: Ordered or Free, Proportional or Arbitrary costs, Communication or None.

    Complexity:
      type: string
      enum: [polynomial, np-hard]
      description: Judged from every field. An NP-hard solve may take its whole time limit.

    Throughput:
      type: [number, "null"]
      description: Rows per unit of time, `input_size` ÷ `period`. Null if the period is 0.

    BottleneckKind:
      type: [string, "null"]
      enum: [processor, service, quota, null]
      description: What `bottleneck` names. Null without a plan.

    Warnings:
      type: array
      description: What is valid but probably not meant. A warning never changes the answer.
      items:
        type: object
        required: [code, pointer, detail]
        properties:
          code: {type: string, description: "Stable, such as `row_left_out`. Releases add codes."}
          pointer: {type: string, description: A JSON Pointer into the instance; empty for all of it.}
          detail: {type: string, description: For people; its words may change.}

    TimeUnit:
      type: string
      enum: [ns, us, ms, s, min, h]
      description: >-
        The instance's `time_unit`, if it has one, in which every time and rate of the answer is.
        A result's `current` and `frontier` do not repeat it.

    Validation:
      type: object
      required: [problem, complexity, warnings]
      properties:
        time_unit: {$ref: "#/components/schemas/TimeUnit"}
        problem: {$ref: "#/components/schemas/ProblemName"}
        complexity: {$ref: "#/components/schemas/Complexity"}
        warnings: {$ref: "#/components/schemas/Warnings"}
        instance:
          $ref: "#/components/schemas/Instance"
          description: The JSON form of a table, or of a body completed by query parameters.

    ResultSummary:
      type: object
      description: >-
        A result without its plan. One that release 1.0 stored has no `cost`, `throughput` or
        `bottleneck_kind`.
      required:
        [problem, complexity, algorithm, status, stop_reason, value, lower_bound, gap, period,
         latency, bottleneck, solve_ms]
      properties:
        time_unit: {$ref: "#/components/schemas/TimeUnit"}
        problem: {$ref: "#/components/schemas/ProblemName"}
        complexity: {$ref: "#/components/schemas/Complexity"}
        algorithm: {type: string, description: The method used. Its names may change.}
        status:
          type: string
          enum: [optimal, feasible, infeasible, unknown]
          description: "`optimal` and `infeasible` are proved. The last two have no plan."
        stop_reason:
          type: [string, "null"]
          enum: [completed, gap, time_limit, deadline, work_limit, memory_limit, cancelled, null]
          description: Null while the search goes on.
        reason: {type: string, description: Why no plan exists.}
        value: {type: [number, "null"], description: "The plan's latency, period or cost."}
        lower_bound: {type: [number, "null"], description: No valid plan is better.}
        gap:
          type: [number, "null"]
          minimum: 0
          maximum: 1
          description: 1 − lower_bound ÷ value.
        period: {type: [number, "null"], description: The least time between data sets.}
        latency: {type: [number, "null"], description: One data set's time from end to end.}
        cost: {type: [number, "null"], description: The money for one data set.}
        throughput: {$ref: "#/components/schemas/Throughput"}
        bottleneck: {type: [string, "null"], description: The name of what sets the period.}
        bottleneck_kind: {$ref: "#/components/schemas/BottleneckKind"}
        solve_ms: {type: number, description: Time spent solving.}
        work: {type: number, description: "Steps spent, in the unit of `work_limit`."}
        gain:
          type: [number, "null"]
          description: 1 − value ÷ the current plan's value; null if that plan is not valid.
        kept_current: {type: boolean, description: Whether `min_gain` kept the current plan.}

    Result:
      type: object
      allOf:
        - $ref: "#/components/schemas/ResultSummary"
      required: [placement]
      properties:
        placement:
          type: [array, "null"]
          description: Every processor, in chain order; null without a plan.
          items: {$ref: "#/components/schemas/Stage"}
        calls: {$ref: "#/components/schemas/Calls"}
        current: {$ref: "#/components/schemas/Evaluation"}
        explanation: {$ref: "#/components/schemas/Explanation"}
        frontier:
          type: array
          description: >-
            Plans that trade the objective against `frontier_against`, by rising period, or by
            rising cost if neither measure is the period.
          items: {$ref: "#/components/schemas/Result"}
        warnings:
          $ref: "#/components/schemas/Warnings"
          description: Absent from a frontier's points, and from results that release 1.0 stored.

    Stage:
      type: object
      required:
        [processor, services, receive_time, compute_time, send_time, cycle_time, rows_out, data_in,
         data_out]
      properties:
        processor: {type: string}
        services: {type: array, items: {type: string}, description: In running order.}
        replicas:
          type: integer
          minimum: 1
          description: >-
            How many copies of the processor run. Absent only from results that an earlier release
            stored.
        receive_time: {type: number, description: 0 if the link before it occupies only the sender.}
        compute_time: {type: number, description: "For a whole data set, however many replicas share it."}
        send_time: {type: number, description: 0 if the link after it occupies only the receiver.}
        cycle_time: {type: number, description: The time between two data sets on this processor.}
        rows_out: {type: number}
        data_in: {type: number, description: Data on the link before it.}
        data_out: {type: number, description: Data on the link after it.}
        wait_time:
          type: number
          description: The waits for its remote services. Present if any service is remote.
        cost:
          type: number
          description: >-
            The money for its services, its replicas and the link after it, and in the first stage
            the link before it too. Present if anything has a price.

    Calls:
      type: array
      description: The plan's remote services, in running order. Absent if it has none.
      items:
        type: object
        required: [service, calls, load, wait]
        properties:
          service: {type: string}
          calls: {type: number, description: Calls for one data set.}
          load: {type: number, description: The least period that its concurrency and rate allow.}
          wait: {type: number, description: What it adds to the latency.}

    Evaluation:
      type: object
      description: The current plan, measured and checked.
      required: [period, latency, placement, violations]
      properties:
        time_unit: {$ref: "#/components/schemas/TimeUnit"}
        period: {type: [number, "null"]}
        latency: {type: [number, "null"]}
        cost: {type: [number, "null"]}
        throughput: {$ref: "#/components/schemas/Throughput"}
        bottleneck: {type: [string, "null"]}
        bottleneck_kind: {$ref: "#/components/schemas/BottleneckKind"}
        placement:
          type: array
          items: {$ref: "#/components/schemas/Stage"}
        calls: {$ref: "#/components/schemas/Calls"}
        violations:
          type: array
          description: Empty if the plan is valid.
          items:
            type: object
            required: [code, pointer, detail]
            properties:
              code: {type: string, description: "Stable, such as `max_replicas`. Releases add codes."}
              pointer: {type: string}
              detail: {type: string}

    Explanation:
      type: object
      description: >-
        Each `gain_if_...` is the fraction by which this plan's value falls if that one part is 10%
        faster, or that one limit 10% higher. For the objective `cost`, the gain from a higher
        concurrency, rate or quota comes from a short search for a new plan.
      required: [bottleneck, services, processors, links]
      properties:
        bottleneck: {type: string}
        bottleneck_kind: {$ref: "#/components/schemas/BottleneckKind"}
        services:
          type: array
          items:
            type: object
            required: [name, processor, rows_in, time, share, gain_if_faster]
            properties:
              name: {type: string}
              processor: {type: string}
              rows_in: {type: number}
              selectivity: {type: number, description: Behind the services that run before it.}
              time: {type: number, description: Computing and waiting.}
              share: {type: number, description: Of the latency.}
              cost:
                type: number
                description: Its price for these rows, and the billed time that it computes for.
              cost_share: {type: number, description: Of the plan's cost.}
              redundant:
                type: boolean
                description: >-
                  Only with `passes`. True if the same rows of the sample come through when all
                  services so marked are left out.
              gain_if_faster: {type: number}
              gain_if_more_concurrent:
                type: number
                description: Only if it is remote. The higher concurrency is rounded up.
              gain_if_higher_rate: {type: number, description: Only if it has a `max_rate`.}
        processors:
          type: array
          items:
            type: object
            required: [name, utilization, gain_if_faster]
            properties:
              name: {type: string}
              utilization: {type: number, description: Cycle time ÷ period.}
              gain_if_faster: {type: number}
              gain_if_one_more_replica:
                type: number
                description: >-
                  The fraction by which this plan's value falls with one more replica here. Negative
                  if the objective is `cost` and the replica adds rent.
        links:
          type: array
          items:
            type: object
            required: [from, to, data, time, gain_if_faster]
            properties:
              from: {type: [string, "null"]}
              to: {type: [string, "null"]}
              data: {type: number}
              time: {type: number}
              gain_if_faster: {type: number}
        quotas:
          type: array
          description: Present if the instance has quotas.
          items:
            type: object
            required: [name, load, utilization, gain_if_higher]
            properties:
              name: {type: string}
              load: {type: number, description: The least period that it allows.}
              utilization: {type: number, description: Load ÷ period.}
              gain_if_higher: {type: number}
        sample:
          type: object
          description: >-
            Present if a service has `passes`. The errors say how much this plan's figures would
            vary between samples of this size. They are null for a sample of one row.
          required: [rows, value_standard_error, gain_standard_error]
          properties:
            rows: {type: integer}
            value_standard_error: {type: [number, "null"]}
            gain_standard_error: {type: [number, "null"], description: Null without a gain.}

    Bound:
      type: object
      required: [lower_bound, gap, solve_ms]
      properties:
        lower_bound: {type: [number, "null"]}
        gap: {type: [number, "null"]}
        solve_ms: {type: number}

    JobState:
      type: string
      enum: [queued, running, succeeded, failed, cancelled]
      description: The last three never change. After a restart `running` may go back to `queued`.

    JobRecord:
      type: object
      description: What every form of a job has.
      required:
        [id, state, created_at, started_at, finished_at, expires_at, attempts, name, labels,
         problem, size, error]
      properties:
        id: {type: string, description: Cannot be guessed.}
        state: {$ref: "#/components/schemas/JobState"}
        created_at: {type: string, format: date-time}
        started_at: {type: [string, "null"], format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
        expires_at: {type: [string, "null"], format: date-time, description: Set when it ends.}
        attempts: {type: integer, minimum: 0, description: How often it has been started.}
        name: {type: [string, "null"], description: The instance's.}
        labels: {type: object, additionalProperties: {type: string}, description: The instance's.}
        problem:
          type: [string, "null"]
          description: As in a result, but known from the start. Null if release 1.0 stored the job.
        size:
          type: [object, "null"]
          description: Null if release 1.0 stored the job.
          required: [services, processors]
          properties:
            services: {type: integer}
            processors: {type: integer}
        error:
          type: [object, "null"]
          description: Why it failed.
          required: [code, detail]
          properties:
            code:
              type: string
              description: >-
                `too_many_attempts`, `out_of_memory`, `internal_error`, `invalid_instance`,
                `result_too_large` or `result_not_stored`. Releases add codes.
            detail: {type: string}

    Job:
      type: object
      allOf:
        - $ref: "#/components/schemas/JobRecord"
      required: [result]
      properties:
        result:
          description: While running, and after a cancel, the best plan so far.
          oneOf:
            - $ref: "#/components/schemas/Result"
            - type: "null"

    ListedJob:
      type: object
      allOf:
        - $ref: "#/components/schemas/JobRecord"
      required: [result]
      properties:
        result:
          oneOf:
            - $ref: "#/components/schemas/ResultSummary"
            - type: "null"

    JobList:
      type: object
      required: [jobs, next_cursor]
      properties:
        jobs:
          type: array
          items: {$ref: "#/components/schemas/ListedJob"}
        next_cursor: {type: [string, "null"], description: Null on the last page.}

    Health:
      type: object
      required: [status, version]
      properties:
        status: {type: string, enum: [ok]}
        version: {type: string}

    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, pattern: "^[a-z_]+$", description: Stable; branch on this.}
        detail: {type: string, description: For people; its words may change.}
        line: {type: integer, description: Where the JSON breaks.}
        column: {type: integer}
        limit: {type: string, description: The setting that was exceeded.}
        maximum: {type: number, description: Its value.}
        errors:
          type: array
          description: Every fault of the instance, up to 1,000.
          items:
            type: object
            required: [pointer, detail]
            properties:
              pointer: {type: string, description: "A JSON Pointer: `/services/3/selectivity`."}
              detail: {type: string}
              row: {type: integer, description: "Of a table, from 1."}
              column: {type: integer}
        table_instance:
          type: object
          description: The JSON form of a table that could be read but is not a valid instance.
