openapi: 3.1.0
info:
  title: icekeel catalog API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    The part of the Apache Iceberg REST catalog protocol that icekeel serves, and its probes.

    - The `{prefix}` segment names a warehouse and may be left out: `/v1/namespaces` is
      `/v1/default/namespaces`.
    - Unknown fields in a request are ignored. Snapshot ids need all 64 bits.
    - A 4xx or 503 answer means that the request changed nothing.
    - An answer to HEAD has no body, whatever its status.
    - What the caller may not see is answered as if it did not exist.
    - A path that no document lists gets 404, and a listed path with another method 405.
servers:
  - url: http://127.0.0.1:8181
security: [{Bearer: []}]

paths:
  /healthz:
    get:
      operationId: checkHealth
      summary: Whether the daemon runs
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        default: {$ref: "#/components/responses/Failure"}

  /readyz:
    get:
      operationId: checkReadiness
      summary: Whether the daemon can serve; 503 when it cannot
      security: []
      responses:
        "200": {$ref: "#/components/responses/Ready"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/config:
    get:
      operationId: getConfig
      summary: A client's first request
      parameters: [{$ref: "#/components/parameters/Warehouse"}]
      responses:
        "200": {$ref: "#/components/responses/Config"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces:
    parameters: [{$ref: "#/components/parameters/Prefix"}]
    get:
      operationId: listNamespaces
      summary: List the direct children of a namespace, or the top level
      parameters:
        - $ref: "#/components/parameters/Parent"
        - $ref: "#/components/parameters/PageToken"
        - $ref: "#/components/parameters/PageSize"
      responses:
        "200": {$ref: "#/components/responses/NamespacePage"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createNamespace
      summary: Create a namespace, and any of its parents that are missing
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/NewNamespace"}
      responses:
        "200": {$ref: "#/components/responses/Namespace"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: loadNamespace
      summary: Read a namespace's properties
      responses:
        "200": {$ref: "#/components/responses/Namespace"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    head:
      operationId: probeNamespace
      summary: Whether a namespace exists
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: dropNamespace
      summary: Drop a namespace that holds no table, view or namespace
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/properties:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: changeNamespace
      summary: Set and remove properties in one step
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/PropertyChanges"}
      responses:
        "200": {$ref: "#/components/responses/PropertiesChanged"}
        "404": {$ref: "#/components/responses/Absent"}
        "422": {$ref: "#/components/responses/Contradictory"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listTables
      summary: List a namespace's tables
      parameters:
        - $ref: "#/components/parameters/PageToken"
        - $ref: "#/components/parameters/PageSize"
      responses:
        "200": {$ref: "#/components/responses/IdentifierPage"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createTable
      summary: Create a table, or stage one
      description: >-
        Columns are numbered afresh from 1. A staged table is not stored and reserves no name: a
        commit with `assert-create` makes it real.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/AccessDelegation"
      requestBody: {$ref: "#/components/requestBodies/NewTable"}
      responses:
        "200": {$ref: "#/components/responses/NewTable"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    get:
      operationId: loadTable
      summary: Load a table's current metadata
      parameters:
        - $ref: "#/components/parameters/Snapshots"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/AccessDelegation"
      responses:
        "200": {$ref: "#/components/responses/Table"}
        "304": {$ref: "#/components/responses/Unchanged"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    head:
      operationId: probeTable
      summary: Whether a table exists
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: commitTable
      summary: Check the requirements, then apply all of the updates or none
      description: >-
        200 means that the commit is durable. A race inside the catalog is retried there, so 409
        means that a requirement failed, or that a snapshot's sequence number or first row id is
        stale, or that an expiry would take away a ref that it does not name.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/TableCommit"}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/CommitFailure"}
    delete:
      operationId: dropTable
      summary: Drop a table
      parameters:
        - $ref: "#/components/parameters/Purge"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    post:
      operationId: unregisterTable
      summary: Remove a table from the catalog, keep its files and return its last metadata
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "200": {$ref: "#/components/responses/Released"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    post:
      operationId: reportMetrics
      summary: Report on a scan or a commit
      description: A report of any other type is accepted unread.
      requestBody: {$ref: "#/components/requestBodies/Report"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    get:
      operationId: loadCredentials
      summary: Credentials for the table's files, as far as the caller may read or write them
      description: 503 means that STS gave none.
      parameters: [{$ref: "#/components/parameters/Staged"}]
      responses:
        "200": {$ref: "#/components/responses/Credentials"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    post:
      operationId: signRequest
      summary: Sign a request to S3 that stays within the table's files and the caller's privilege
      description: Any other request gets 403, as do all where the warehouse offers no signing.
      parameters: [{$ref: "#/components/parameters/Staged"}]
      requestBody: {$ref: "#/components/requestBodies/UnsignedRequest"}
      responses:
        "200": {$ref: "#/components/responses/SignedRequest"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    post:
      operationId: planScan
      summary: Find the files that a scan must read, with their deletes
      description: The plan is always completed at once. See docs/planning.md.
      requestBody: {$ref: "#/components/requestBodies/Scan"}
      responses:
        "200": {$ref: "#/components/responses/NewPlan"}
        "404": {$ref: "#/components/responses/Absent"}
        "422": {$ref: "#/components/responses/Unplannable"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
      - {name: plan-id, in: path, required: true, schema: {type: string}}
    get:
      operationId: loadPlan
      summary: Get a plan's first page again
      responses:
        "200": {$ref: "#/components/responses/Plan"}
        "404": {$ref: "#/components/responses/Absent"}
        "422": {$ref: "#/components/responses/Unplannable"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: cancelPlan
      summary: Say that a plan is no longer needed
      description: Nothing is held for a plan, so its id and its tasks go on working.
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/Table"
    post:
      operationId: redeemPlanTask
      summary: Get a further page of a plan, from any daemon
      requestBody: {$ref: "#/components/requestBodies/PlanTask"}
      responses:
        "200": {$ref: "#/components/responses/PlanPage"}
        "404": {$ref: "#/components/responses/Absent"}
        "422": {$ref: "#/components/responses/Unplannable"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/register:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: registerTable
      summary: Take a table over from its metadata file, which is not rewritten
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/AccessDelegation"
      requestBody: {$ref: "#/components/requestBodies/TableFile"}
      responses:
        "200": {$ref: "#/components/responses/Table"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/tables/rename:
    parameters: [{$ref: "#/components/parameters/Prefix"}]
    post:
      operationId: renameTable
      summary: Rename a table, within or across namespaces; no file moves
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Rename"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/transactions/commit:
    parameters: [{$ref: "#/components/parameters/Prefix"}]
    post:
      operationId: commitTransaction
      summary: Commit to several tables, all or none
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Transaction"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/CommitFailure"}

  /v1/{prefix}/namespaces/{namespace}/views:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listViews
      summary: List a namespace's views
      parameters:
        - $ref: "#/components/parameters/PageToken"
        - $ref: "#/components/parameters/PageSize"
      responses:
        "200": {$ref: "#/components/responses/IdentifierPage"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createView
      summary: Create a view; tables and views share one set of names
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/NewView"}
      responses:
        "200": {$ref: "#/components/responses/View"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/views/{view}:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - $ref: "#/components/parameters/View"
    get:
      operationId: loadView
      summary: Load a view's current metadata
      responses:
        "200": {$ref: "#/components/responses/View"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    head:
      operationId: probeView
      summary: Whether a view exists
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: commitView
      summary: Check the requirements, then apply all of the updates or none
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/ViewCommit"}
      responses:
        "200": {$ref: "#/components/responses/View"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/CommitFailure"}
    delete:
      operationId: dropView
      summary: Drop a view
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/register-view:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    post:
      operationId: registerView
      summary: Take a view over from its metadata file
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/ViewFile"}
      responses:
        "200": {$ref: "#/components/responses/View"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/views/rename:
    parameters: [{$ref: "#/components/parameters/Prefix"}]
    post:
      operationId: renameView
      summary: Rename a view, within or across namespaces
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Rename"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        "409": {$ref: "#/components/responses/Conflict"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/functions:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
    get:
      operationId: listFunctions
      summary: List a namespace's functions, which functions.yaml registers and drops
      parameters:
        - $ref: "#/components/parameters/PageToken"
        - $ref: "#/components/parameters/PageSize"
      responses:
        "200": {$ref: "#/components/responses/FunctionPage"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

  /v1/{prefix}/namespaces/{namespace}/functions/{function}:
    parameters:
      - $ref: "#/components/parameters/Prefix"
      - $ref: "#/components/parameters/Namespace"
      - {name: function, in: path, required: true, schema: {type: string}}
    get:
      operationId: loadFunction
      summary: Load a function, with all its definitions
      responses:
        "200": {$ref: "#/components/responses/Function"}
        "404": {$ref: "#/components/responses/Absent"}
        "429": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    Bearer: {type: http, scheme: bearer, description: "See access.yaml."}

  parameters:
    Prefix:
      name: prefix
      in: path
      required: true
      description: A warehouse's name. Without this segment the warehouse is `default`.
      schema: {type: string}
    Namespace:
      name: namespace
      in: path
      required: true
      description: The levels, joined by `%1F`. Here and in other names, a bare `+` is a space.
      schema: {type: string}
    Table: {name: table, in: path, required: true, schema: {type: string}}
    View: {name: view, in: path, required: true, schema: {type: string}}
    Warehouse:
      name: warehouse
      in: query
      description: A warehouse's name or root URI.
      schema: {type: string}
    Parent:
      name: parent
      in: query
      description: The levels, joined by `%1F`. Absent or empty for the top level.
      schema: {type: string}
    PageToken:
      name: pageToken
      in: query
      description: Empty for the first page, then the last `next-page-token`. Absent for no paging.
      schema: {type: string}
    PageSize: {name: pageSize, in: query, schema: {type: integer, minimum: 1}}
    Snapshots:
      name: snapshots
      in: query
      description: With `refs`, only the snapshots that a branch or a tag points at.
      schema: {enum: [all, refs], default: all}
    Purge:
      name: purgeRequested
      in: query
      description: Records a job to delete the table's files. Any letter case is accepted.
      schema: {type: boolean, default: false}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: The `ETag` of the copy that the client holds.
      schema: {type: string}
    AccessDelegation:
      name: X-Iceberg-Access-Delegation
      in: header
      description: >-
        `vended-credentials`, `remote-signing`, or both with a comma. The answer has the first of
        these two that the warehouse offers and the table allows, or neither.
      schema: {type: string}
    Staged:
      name: staged
      in: query
      description: >-
        From the answer to a staged create. It names the table's places, and counts only while no
        table has the name.
      schema: {type: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A request that is resent with the same key is not carried out twice.
      schema: {type: string, format: uuid}

  headers:
    RequestId:
      description: The request's own, if it sent a plain token. Also in the request's log line.
      required: true
      schema: {type: string, minLength: 1}
    ETag:
      description: Differs with the metadata file, `snapshots`, and the storage access given.
      required: true
      schema: {type: string, pattern: '^(W/)?".+"$'}

  requestBodies:
    NewNamespace:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [namespace]
            properties:
              namespace: {$ref: "#/components/schemas/Levels"}
              properties: {$ref: "#/components/schemas/TextMap"}
    PropertyChanges:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              updates: {$ref: "#/components/schemas/TextMap"}
              removals: {$ref: "#/components/schemas/TextList"}
    NewTable:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [name, schema]
            properties:
              name: {$ref: "#/components/schemas/Name"}
              schema: {$ref: "#/components/schemas/Schema"}
              partition-spec: {$ref: "#/components/schemas/PartitionSpec"}
              write-order: {$ref: "#/components/schemas/SortOrder"}
              location: {$ref: "#/components/schemas/Location"}
              properties: {$ref: "#/components/schemas/TextMap"}
              stage-create: {type: boolean, default: false}
    TableCommit:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/TableCommit"}}}
    Transaction:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [table-changes]
            properties:
              table-changes:
                type: array
                items: {$ref: "#/components/schemas/TableCommit", required: [identifier]}
    TableFile:
      required: true
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/NamedFile"
            properties:
              overwrite: {type: boolean, description: Point an existing table at this file.}
    ViewFile:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/NamedFile"}}}
    Rename:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [source, destination]
            properties:
              source: {$ref: "#/components/schemas/Identifier"}
              destination: {$ref: "#/components/schemas/Identifier"}
    Report:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
    Scan:
      content:
        application/json:
          schema:
            type: object
            properties:
              snapshot-id: {type: integer, format: int64, description: "That of `main` if absent."}
              start-snapshot-id:
                type: integer
                format: int64
                description: For the files that were appended after this snapshot.
              end-snapshot-id: {type: integer, format: int64}
              filter: {$ref: "#/components/schemas/Filter"}
              case-sensitive: {type: boolean, default: true}
              use-snapshot-schema: {type: boolean, default: false}
              stats-fields: {$ref: "#/components/schemas/TextList"}
              select: {$ref: "#/components/schemas/TextList", description: Prunes nothing.}
              min-rows-requested: {type: integer, format: int64, description: Changes nothing.}
            dependentRequired:
              start-snapshot-id: [end-snapshot-id]
              end-snapshot-id: [start-snapshot-id]
    PlanTask:
      required: true
      content:
        application/json:
          schema: {type: object, required: [plan-task], properties: {plan-task: {type: string}}}
    UnsignedRequest:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [region, method, uri, headers]
            properties:
              region: {type: string}
              method: {type: string}
              uri: {type: string}
              headers: {$ref: "#/components/schemas/Headers"}
              body: {type: string, description: Required for a bulk delete.}
              provider: {const: s3}
              properties:
                $ref: "#/components/schemas/TextMap"
                description: May hold `staged`, in place of the query.
    NewView:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [name, schema, view-version]
            properties:
              name: {$ref: "#/components/schemas/Name"}
              schema: {$ref: "#/components/schemas/Schema"}
              view-version: {$ref: "#/components/schemas/ViewVersion"}
              location: {$ref: "#/components/schemas/Location"}
              properties: {$ref: "#/components/schemas/TextMap"}
    ViewCommit:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              identifier: {$ref: "#/components/schemas/Identifier"}
              requirements: {type: array, items: {$ref: "#/components/schemas/ViewRequirement"}}
              updates: {type: array, items: {$ref: "#/components/schemas/ViewUpdate"}}

  responses:
    Done:
      description: Yes, or done.
      headers: &traced
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
    Unchanged:
      description: The client's copy is current.
      headers: &tagged
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        ETag: {$ref: "#/components/headers/ETag"}
    Healthy:
      description: The daemon runs. This says nothing about the database.
      headers: *traced
      content: {application/json: {schema: {const: {status: ok}}}}
    Ready:
      description: The daemon can serve.
      headers: *traced
      content: {application/json: {schema: {const: {status: ready}}}}
    Config:
      description: Settings for the client, and what it may call.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [defaults, overrides, endpoints, idempotency-key-lifetime]
            additionalProperties: false
            properties:
              defaults: {$ref: "#/components/schemas/TextMap"}
              overrides:
                $ref: "#/components/schemas/TextMap"
                description: Holds `prefix` only when the request named a warehouse.
              endpoints:
                type: array
                uniqueItems: true
                items: {type: string, pattern: '^[A-Z]+ /v1/\{prefix\}/'}
              idempotency-key-lifetime: {type: string, format: duration, pattern: ^P}
    Namespace:
      description: >-
        The namespace as stored. Its properties hold `location`, or nothing at all for a caller
        whose grants are only on things in it.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [namespace, properties]
            additionalProperties: false
            properties:
              namespace: {$ref: "#/components/schemas/Levels"}
              properties: {$ref: "#/components/schemas/TextMap"}
    PropertiesChanged:
      description: The keys that were set, removed, and not there to remove.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [updated, removed, missing]
            maxProperties: 3
            additionalProperties: {$ref: "#/components/schemas/TextList"}
    NamespacePage:
      description: Namespaces with all their levels, in byte order.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [namespaces]
            additionalProperties: false
            properties:
              namespaces: {type: array, items: {$ref: "#/components/schemas/Levels"}}
              next-page-token: {$ref: "#/components/schemas/NextPage"}
    IdentifierPage:
      description: Tables or views, in the byte order of their names.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [identifiers]
            additionalProperties: false
            properties:
              identifiers: {type: array, items: {$ref: "#/components/schemas/Identifier"}}
              next-page-token: {$ref: "#/components/schemas/NextPage"}
    Table:
      description: The table as it is now.
      headers: *tagged
      content: &stored-table
        application/json:
          schema: {$ref: "#/components/schemas/TableResult", required: [metadata-location]}
    Released:
      description: The table as it was when it left the catalog.
      headers: *traced
      content: *stored-table
    NewTable:
      description: The new table. A staged one has neither `metadata-location` nor `ETag`.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        ETag: {schema: {type: string}}
      content: {application/json: {schema: {$ref: "#/components/schemas/TableResult"}}}
    Credentials:
      description: No entry if the warehouse vends none, or none can be confined to this table.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [storage-credentials]
            additionalProperties: false
            properties:
              storage-credentials: {$ref: "#/components/schemas/StorageCredentials"}
    NewPlan:
      description: The first page.
      headers: *traced
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PlanPage", required: [status, plan-id]}
    Plan:
      description: The first page.
      headers: *traced
      content:
        application/json:
          schema: {$ref: "#/components/schemas/PlanPage", required: [status]}
    PlanPage:
      description: A page, which may have no files, and may name a further task.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/PlanPage"}}}
    Unplannable:
      description: A manifest or its list is missing, damaged, or outside the table's locations.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    SignedRequest:
      description: The request must be sent to this URI, with these headers.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Cache-Control:
          required: true
          description: A client may use the signature of a read again.
          schema: {enum: [private, no-store]}
      content:
        application/json:
          schema:
            type: object
            required: [uri, headers]
            additionalProperties: false
            properties:
              uri: {type: string}
              headers: {$ref: "#/components/schemas/Headers"}
    View:
      description: The view as it is now.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [metadata-location, metadata]
            additionalProperties: false
            properties:
              metadata-location: {type: string}
              metadata: {$ref: "#/components/schemas/ViewMetadata"}
              config: {$ref: "#/components/schemas/TextMap"}
    FunctionPage:
      description: Each is its namespace's levels and then its name, in the byte order of the names.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [identifiers]
            additionalProperties: false
            properties:
              identifiers: {type: array, items: {$ref: "#/components/schemas/Levels"}}
              next-page-token: {$ref: "#/components/schemas/NextPage"}
    Function:
      description: The function as it is now.
      headers: *traced
      content:
        application/json:
          schema:
            type: object
            required: [metadata]
            additionalProperties: false
            properties:
              metadata-location:
                type: string
                description: The file that a daemon copied it from, which may be gone since.
              metadata: {$ref: "#/components/schemas/FunctionMetadata"}
    Absent:
      description: >-
        `type` says what is missing; `NotFoundException` is a metadata file. A table, a view or a
        function whose namespace is missing is reported as missing itself.
      headers: *traced
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties:
              error:
                properties:
                  type:
                    enum: [NoSuchWarehouseException, NoSuchNamespaceException,
                           NoSuchTableException, NoSuchViewException, NotFoundException,
                           NoSuchFunctionException, NoSuchPlanIdException, NoSuchPlanTaskException]
    Conflict:
      description: The name is taken, the namespace is not empty, or the commit is out of date.
      headers: *traced
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties:
              error:
                properties:
                  type:
                    enum: [AlreadyExistsException, NamespaceNotEmptyException,
                           CommitFailedException]
    Contradictory:
      description: A key is both set and removed.
      headers: *traced
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Busy:
      description: >-
        The daemon is overloaded. Commits also get this when the database or the storage cannot
        be reached, because some clients delete their data files after a 503.
      headers:
        X-Request-Id: {$ref: "#/components/headers/RequestId"}
        Retry-After: {required: true, description: Seconds., schema: {type: integer, minimum: 1}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Failure:
      description: >-
        400, bad input; 401, no good token; 403, too few grants, or it would drop what is protected;
        413, past a size limit; 422, a metadata file is damaged; 500, a fault in the server or an
        outcome that is not known; 503, the database or the storage cannot be reached.
      headers: *traced
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {code: {enum: [400, 401, 403, 413, 422, 500, 503]}}}}
    CommitFailure:
      description: >-
        400, bad input; 401, no good token; 403, too few grants; 413, past a size limit; 422, the
        metadata file is damaged; 500, the commit may have landed, so the client must keep its
        files. Never 503.
      headers: *traced
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {code: {enum: [400, 401, 403, 413, 422, 500]}}}}

  schemas:
    # Small parts

    IntList: {type: array, items: &int {type: integer, format: int32}}
    LongList: {type: array, items: &long {type: integer, format: int64}}
    TextList: {type: array, items: {type: string}}
    TextMap: {type: object, additionalProperties: {type: string}}
    Name: {type: string, minLength: 1}
    Levels: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Name"}}
    Location:
      type: string
      description: A URI under the warehouse root or an `--allow-location`, kept byte for byte.
    NextPage:
      type: [string, "null"]
      minLength: 1
      description: Null or absent on the last page.
    Identifier:
      type: object
      required: [namespace, name]
      properties:
        namespace: {$ref: "#/components/schemas/Levels"}
        name: {$ref: "#/components/schemas/Name"}
    NamedFile:
      type: object
      required: [name, metadata-location]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        metadata-location: {$ref: "#/components/schemas/Location"}
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error:
          type: object
          required: [code, type, message]
          additionalProperties: false
          properties:
            code: {type: integer, description: Always equal to the HTTP status.}
            type: {type: string}
            message: {type: string, minLength: 1}

    # The shape of a table

    Schema:
      $ref: "#/components/schemas/Struct"
      properties:
        schema-id: *int
        identifier-field-ids: {$ref: "#/components/schemas/IntList"}
    Struct:
      type: object
      required: [type, fields]
      properties:
        type: {const: struct}
        fields:
          type: array
          items:
            type: object
            required: [id, name, type, required]
            properties:
              id: *int
              name: {type: string}
              type: {$ref: "#/components/schemas/Type"}
              required: {type: boolean}
              doc: {type: string}
              initial-default: {description: A value of the field's type; needs format version 3.}
              write-default: {description: A value of the field's type.}
    Type:
      oneOf:
        - type: string
          examples: [long, timestamptz, "decimal(9, 2)", "fixed[16]", variant]
        - $ref: "#/components/schemas/Struct"
        - type: object
          required: [type, element-id, element, element-required]
          properties:
            type: {const: list}
            element-id: *int
            element: {$ref: "#/components/schemas/Type"}
            element-required: {type: boolean}
        - type: object
          required: [type, key-id, key, value-id, value, value-required]
          properties:
            type: {const: map}
            key-id: *int
            key: {$ref: "#/components/schemas/Type"}
            value-id: *int
            value: {$ref: "#/components/schemas/Type"}
            value-required: {type: boolean}
    PartitionSpec:
      type: object
      required: [fields]
      properties:
        spec-id: *int
        fields: {$ref: "#/components/schemas/PartitionFields"}
    PartitionFields:
      type: array
      items:
        type: object
        required: [name, source-id, transform]
        properties:
          name: {type: string}
          field-id: *int
          source-id: *int
          transform: {type: string, examples: [identity, day, "bucket[16]"]}
    SortOrder:
      type: object
      required: [order-id, fields]
      properties:
        order-id: *int
        fields:
          type: array
          items:
            type: object
            required: [source-id, transform, direction, null-order]
            properties:
              source-id: *int
              transform: {type: string}
              direction: {enum: [asc, desc]}
              null-order: {enum: [nulls-first, nulls-last]}

    # The contents of a table

    Snapshot:
      type: object
      required: [snapshot-id, timestamp-ms]
      anyOf: [{required: [manifest-list]}, {required: [manifests]}]
      properties:
        snapshot-id: *long
        parent-snapshot-id: *long
        sequence-number: *long
        timestamp-ms: *long
        schema-id: *int
        summary: {$ref: "#/components/schemas/TextMap"}
        manifest-list: {type: string}
        manifests: {$ref: "#/components/schemas/TextList", description: Format version 1 only.}
        first-row-id: *long
        added-rows: *long
        key-id: {type: string}
    Ref:
      type: object
      required: [type, snapshot-id]
      properties:
        type: {enum: [branch, tag]}
        snapshot-id: *long
        max-ref-age-ms: *long
        max-snapshot-age-ms: *long
        min-snapshots-to-keep: *int
    PartitionStatistics:
      type: object
      required: [snapshot-id, statistics-path, file-size-in-bytes]
      properties: {snapshot-id: *long, statistics-path: {type: string}, file-size-in-bytes: *long}
    Statistics:
      $ref: "#/components/schemas/PartitionStatistics"
      required: [file-footer-size-in-bytes, blob-metadata]
      properties:
        file-footer-size-in-bytes: *long
        blob-metadata:
          type: array
          items:
            type: object
            required: [type, snapshot-id, sequence-number, fields]
            properties:
              type: {type: string}
              snapshot-id: *long
              sequence-number: *long
              fields: {$ref: "#/components/schemas/IntList"}
              properties: {$ref: "#/components/schemas/TextMap"}
    EncryptionKey:
      type: object
      required: [key-id, encrypted-key-metadata]
      properties:
        key-id: {type: string}
        encrypted-key-metadata: {type: string, contentEncoding: base64}
        encrypted-by-id: {type: string}
        properties: {$ref: "#/components/schemas/TextMap"}
    TableResult:
      type: object
      required: [metadata]
      additionalProperties: false
      properties:
        metadata-location: {type: string}
        metadata: {$ref: "#/components/schemas/TableMetadata"}
        config:
          $ref: "#/components/schemas/TextMap"
          description: Storage access, if any was asked for. The answer to a commit leaves it out.
        storage-credentials: {$ref: "#/components/schemas/StorageCredentials", minItems: 1}
        remote-signing-config:
          type: object
          description: Only for a staged create.
          properties:
            properties: {$ref: "#/components/schemas/TextMap", required: [staged]}
    StorageCredentials:
      type: array
      maxItems: 1
      items:
        type: object
        required: [prefix, config]
        additionalProperties: false
        properties:
          prefix: {type: string, description: The folder that holds all places of the table.}
          config:
            $ref: "#/components/schemas/TextMap"
            required: [s3.access-key-id, s3.secret-access-key, s3.session-token,
                       s3.session-token-expires-at-ms, client.refresh-credentials-endpoint]
    Headers:
      type: object
      additionalProperties: {$ref: "#/components/schemas/TextList"}
    TableMetadata:
      description: Fields of a registered file that icekeel does not know are kept.
      type: object
      required: [format-version, location, last-updated-ms, last-column-id]
      if: {properties: {format-version: {minimum: 2}}}
      then:
        required: [table-uuid, last-sequence-number, schemas, current-schema-id, partition-specs,
                   default-spec-id, last-partition-id, sort-orders, default-sort-order-id]
      properties:
        format-version: {enum: [1, 2, 3]}
        table-uuid: {type: string, format: uuid}
        location: {type: string}
        properties: {$ref: "#/components/schemas/TextMap"}
        last-updated-ms: *long
        last-column-id: *int
        last-partition-id: *int
        last-sequence-number: *long
        next-row-id: *long
        current-schema-id: *int
        default-spec-id: *int
        default-sort-order-id: *int
        current-snapshot-id:
          type: [integer, "null"]
          description: With no current snapshot, -1 before format version 3 and null from then on.
        schemas: {type: array, items: {$ref: "#/components/schemas/Schema"}}
        partition-specs: {type: array, items: {$ref: "#/components/schemas/PartitionSpec"}}
        sort-orders: {type: array, items: {$ref: "#/components/schemas/SortOrder"}}
        snapshots: {type: array, items: {$ref: "#/components/schemas/Snapshot"}}
        refs: {type: object, additionalProperties: {$ref: "#/components/schemas/Ref"}}
        statistics: {type: array, items: {$ref: "#/components/schemas/Statistics"}}
        partition-statistics:
          type: array
          items: {$ref: "#/components/schemas/PartitionStatistics"}
        encryption-keys: {type: array, items: {$ref: "#/components/schemas/EncryptionKey"}}
        snapshot-log:
          type: array
          items:
            type: object
            required: [timestamp-ms, snapshot-id]
            properties: {timestamp-ms: *long, snapshot-id: *long}
        metadata-log:
          type: array
          items:
            type: object
            required: [timestamp-ms, metadata-file]
            properties: {timestamp-ms: *long, metadata-file: {type: string}}
        # Format version 1 repeats the current schema and the default spec.
        schema: {$ref: "#/components/schemas/Schema"}
        partition-spec: {$ref: "#/components/schemas/PartitionFields"}

    # Views

    ViewVersion:
      type: object
      required: [version-id, schema-id, timestamp-ms, summary, default-namespace, representations]
      properties:
        version-id: *int
        schema-id: *int
        timestamp-ms: *long
        summary: {$ref: "#/components/schemas/TextMap"}
        default-catalog: {type: string}
        default-namespace: {$ref: "#/components/schemas/TextList"}
        representations:
          description: At most one query for each dialect.
          type: array
          items:
            type: object
            required: [type]
            properties: {type: {type: string}, dialect: {type: string}, sql: {type: string}}
            if: {properties: {type: {const: sql}}}
            then: {required: [dialect, sql]}
    ViewMetadata:
      type: object
      required: [format-version, view-uuid, location, schemas, current-version-id, versions,
                 version-log]
      properties:
        format-version: {const: 1}
        view-uuid: {type: string, format: uuid}
        location: {type: string}
        properties: {$ref: "#/components/schemas/TextMap"}
        schemas: {type: array, items: {$ref: "#/components/schemas/Schema"}}
        current-version-id: *int
        versions: {type: array, items: {$ref: "#/components/schemas/ViewVersion"}}
        version-log:
          type: array
          items:
            type: object
            required: [timestamp-ms, version-id]
            properties: {timestamp-ms: *long, version-id: *int}

    # Functions

    FunctionType:
      oneOf:
        - {type: string, description: "As in a schema, but without spaces."}
        - type: object
          required: [type, element]
          properties: {type: {const: list}, element: {$ref: "#/components/schemas/FunctionType"}}
        - type: object
          required: [type, key, value]
          properties:
            type: {const: map}
            key: {$ref: "#/components/schemas/FunctionType"}
            value: {$ref: "#/components/schemas/FunctionType"}
        - type: object
          required: [type, fields]
          properties: {type: {const: struct}, fields: {$ref: "#/components/schemas/NamedTypes"}}
    NamedTypes:
      type: array
      items:
        type: object
        required: [name, type]
        properties: {name: {type: string}, type: {$ref: "#/components/schemas/FunctionType"}}
    FunctionVersion:
      type: object
      required: [version-id, timestamp-ms, representations]
      properties:
        version-id: *int
        timestamp-ms: *long
        deterministic: {type: boolean}
        on-null-input: {enum: [return-null, call]}
        representations:
          type: array
          items:
            type: object
            required: [type, dialect, sql]
            properties: {type: {const: sql}, dialect: {type: string}, sql: {type: string}}
    FunctionDefinition:
      type: object
      required: [definition-id, parameters, return-type, function-type, current-version-id, versions]
      properties:
        definition-id: {type: string, examples: ["int,list<string>"]}
        specific-name: {type: string}
        parameters: {$ref: "#/components/schemas/NamedTypes"}
        return-type: {$ref: "#/components/schemas/FunctionType"}
        return-nullable: {type: boolean}
        function-type: {enum: [udf, udtf]}
        current-version-id: *int
        versions: {type: array, items: {$ref: "#/components/schemas/FunctionVersion"}}
        doc: {type: string}
    FunctionMetadata:
      type: object
      required: [function-uuid, format-version, definitions, definition-log]
      properties:
        function-uuid: {type: string, format: uuid}
        format-version: {const: 1}
        location: {type: string}
        properties: {$ref: "#/components/schemas/TextMap"}
        secure: {type: boolean}
        doc: {type: string}
        definitions: {type: array, items: {$ref: "#/components/schemas/FunctionDefinition"}}
        definition-log:
          type: array
          items:
            type: object
            required: [timestamp-ms, definition-versions]
            properties:
              timestamp-ms: *long
              definition-versions:
                type: array
                items:
                  type: object
                  required: [definition-id, version-id]
                  properties: {definition-id: {type: string}, version-id: *int}

    # Commits

    TableCommit:
      type: object
      properties:
        identifier: {$ref: "#/components/schemas/Identifier"}
        requirements: {type: array, items: {$ref: "#/components/schemas/TableRequirement"}}
        updates: {type: array, items: {$ref: "#/components/schemas/TableUpdate"}}
    TableRequirement:
      type: object
      required: [type]
      oneOf:
        - properties: {type: {const: assert-create}}
        - properties: {type: {const: assert-table-uuid}, uuid: {type: string}}
          required: [uuid]
        - description: Without a snapshot id, the ref must not exist.
          properties:
            type: {const: assert-ref-snapshot-id}
            ref: {type: string}
            snapshot-id: {type: [integer, "null"]}
          required: [ref]
        - properties: {type: {const: assert-current-schema-id}, current-schema-id: *int}
          required: [current-schema-id]
        - properties: {type: {const: assert-default-spec-id}, default-spec-id: *int}
          required: [default-spec-id]
        - properties: {type: {const: assert-default-sort-order-id}, default-sort-order-id: *int}
          required: [default-sort-order-id]
        - properties: {type: {const: assert-last-assigned-field-id}, last-assigned-field-id: *int}
          required: [last-assigned-field-id]
        - properties:
            type: {const: assert-last-assigned-partition-id}
            last-assigned-partition-id: *int
          required: [last-assigned-partition-id]
    ViewRequirement:
      type: object
      properties: {type: {const: assert-view-uuid}, uuid: {type: string}}
      required: [type, uuid]
    ChosenId:
      type: integer
      description: An id, or -1 for the one that this request added last.
    CommonUpdate:
      description: What both tables and views take.
      oneOf:
        - properties: {action: {const: assign-uuid}, uuid: {type: string, format: uuid}}
          required: [uuid]
        - properties: {action: {const: upgrade-format-version}, format-version: {enum: [1, 2, 3]}}
          required: [format-version]
        - properties: {action: {const: add-schema}, schema: {$ref: "#/components/schemas/Schema"}}
          required: [schema]
        - properties:
            action: {const: set-location}
            location: {$ref: "#/components/schemas/Location"}
          required: [location]
        - properties:
            action: {const: set-properties}
            updates: {$ref: "#/components/schemas/TextMap"}
          required: [updates]
        - properties:
            action: {const: remove-properties}
            removals: {$ref: "#/components/schemas/TextList"}
          required: [removals]
    TableUpdate:
      type: object
      required: [action]
      oneOf:
        - $ref: "#/components/schemas/CommonUpdate"
        - properties:
            action: {const: set-current-schema}
            schema-id: {$ref: "#/components/schemas/ChosenId"}
          required: [schema-id]
        - properties:
            action: {const: remove-schemas}
            schema-ids: {$ref: "#/components/schemas/IntList"}
          required: [schema-ids]
        - properties:
            action: {const: add-spec}
            spec: {$ref: "#/components/schemas/PartitionSpec"}
          required: [spec]
        - properties:
            action: {const: set-default-spec}
            spec-id: {$ref: "#/components/schemas/ChosenId"}
          required: [spec-id]
        - properties:
            action: {const: remove-partition-specs}
            spec-ids: {$ref: "#/components/schemas/IntList"}
          required: [spec-ids]
        - properties:
            action: {const: add-sort-order}
            sort-order: {$ref: "#/components/schemas/SortOrder"}
          required: [sort-order]
        - properties:
            action: {const: set-default-sort-order}
            sort-order-id: {$ref: "#/components/schemas/ChosenId"}
          required: [sort-order-id]
        - properties:
            action: {const: add-snapshot}
            snapshot: {$ref: "#/components/schemas/Snapshot"}
          required: [snapshot]
        - properties:
            action: {const: remove-snapshots}
            snapshot-ids: {$ref: "#/components/schemas/LongList"}
          required: [snapshot-ids]
        - properties: {action: {const: set-snapshot-ref}, ref-name: {type: string}}
          $ref: "#/components/schemas/Ref"
          required: [ref-name]
        - properties: {action: {const: remove-snapshot-ref}, ref-name: {type: string}}
          required: [ref-name]
        - properties:
            action: {const: set-statistics}
            statistics: {$ref: "#/components/schemas/Statistics"}
          required: [statistics]
        - properties: {action: {const: remove-statistics}, snapshot-id: *long}
          required: [snapshot-id]
        - properties:
            action: {const: set-partition-statistics}
            partition-statistics: {$ref: "#/components/schemas/PartitionStatistics"}
          required: [partition-statistics]
        - properties: {action: {const: remove-partition-statistics}, snapshot-id: *long}
          required: [snapshot-id]
        - properties:
            action: {const: add-encryption-key}
            encryption-key: {$ref: "#/components/schemas/EncryptionKey"}
          required: [encryption-key]
        - properties: {action: {const: remove-encryption-key}, key-id: {type: string}}
          required: [key-id]
    ViewUpdate:
      type: object
      required: [action]
      oneOf:
        - $ref: "#/components/schemas/CommonUpdate"
        - properties:
            action: {const: add-view-version}
            view-version: {$ref: "#/components/schemas/ViewVersion"}
          required: [view-version]
        - properties:
            action: {const: set-current-view-version}
            view-version-id: {$ref: "#/components/schemas/ChosenId"}
          required: [view-version-id]

    # Metrics

    Report:
      type: object
      required: [report-type, table-name, snapshot-id, metrics]
      properties:
        table-name: {type: string}
        snapshot-id: *long
        metadata: {$ref: "#/components/schemas/TextMap"}
        metrics:
          type: object
          additionalProperties:
            type: object
            anyOf:
              - properties: {unit: {type: string}, value: *long}
                required: [unit, value]
              - properties: {time-unit: {type: string}, count: *long, total-duration: *long}
                required: [time-unit, count, total-duration]
      oneOf:
        - properties:
            report-type: {const: commit-report}
            sequence-number: *long
            operation: {type: string}
          required: [sequence-number, operation]
        - properties:
            report-type: {const: scan-report}
            schema-id: *int
            filter: {type: [object, boolean], description: An Iceberg expression.}
            projected-field-ids: {$ref: "#/components/schemas/IntList"}
            projected-field-names: {$ref: "#/components/schemas/TextList"}
          required: [schema-id, filter, projected-field-ids, projected-field-names]

    # Scan planning

    Filter:
      description: A predicate of Iceberg's expressions specification, in either of its forms.
      type: [boolean, object]
      required: [type]
      properties: {type: {type: string}}
    PlanPage:
      type: object
      required: [file-scan-tasks, delete-files, plan-tasks]
      additionalProperties: false
      properties:
        status: {const: completed}
        plan-id: {type: string}
        plan-tasks: {$ref: "#/components/schemas/TextList"}
        delete-files: {type: array, items: {$ref: "#/components/schemas/ContentFile"}}
        file-scan-tasks:
          type: array
          items:
            type: object
            required: [data-file, residual-filter]
            additionalProperties: false
            properties:
              data-file: {$ref: "#/components/schemas/ContentFile"}
              delete-file-references:
                $ref: "#/components/schemas/IntList"
                description: Places in this page's `delete-files`.
              residual-filter: {$ref: "#/components/schemas/Filter", description: The scan's.}
    ContentFile:
      type: object
      required: [content, file-path, file-format, spec-id, partition, file-size-in-bytes,
                 record-count]
      additionalProperties: false
      properties:
        content: {enum: [data, position-deletes, equality-deletes]}
        file-path: {type: string}
        file-format: {enum: [parquet, avro, orc, puffin]}
        spec-id: *int
        partition: {type: array, items: {type: [string, number, boolean, "null"]}}
        file-size-in-bytes: *long
        record-count: *long
        key-metadata: &hex {type: string, pattern: "^([0-9A-F]{2})*$"}
        split-offsets: {$ref: "#/components/schemas/LongList"}
        sort-order-id: *int
        first-row-id: *long
        equality-ids: {$ref: "#/components/schemas/IntList"}
        referenced-data-file: {type: string}
        content-offset: *long
        content-size-in-bytes: *long
        column-sizes: {$ref: "#/components/schemas/CountsByColumn"}
        value-counts: {$ref: "#/components/schemas/CountsByColumn"}
        null-value-counts: {$ref: "#/components/schemas/CountsByColumn"}
        nan-value-counts: {$ref: "#/components/schemas/CountsByColumn"}
        lower-bounds: {$ref: "#/components/schemas/BoundsByColumn"}
        upper-bounds: {$ref: "#/components/schemas/BoundsByColumn"}
    CountsByColumn:
      type: object
      required: [keys, values]
      properties:
        keys: {$ref: "#/components/schemas/IntList"}
        values: {$ref: "#/components/schemas/LongList"}
    BoundsByColumn:
      type: object
      required: [keys, values]
      properties:
        keys: {$ref: "#/components/schemas/IntList"}
        values: {type: array, items: *hex, description: Each in its binary form.}
