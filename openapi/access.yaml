openapi: 3.1.0
info:
  title: icekeel access API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    Tokens, principals, roles and grants. It is served on the same port as the catalog API.

    - Principals and roles need the privilege `manage` on the catalog, and grants need it on their
      object.
    - A change counts on every daemon within a second.
servers:
  - url: http://127.0.0.1:8181
security: [{Bearer: []}]

paths:
  /v1/oauth/tokens:
    post:
      operationId: getToken
      summary: Get a token for a secret, or for a token that is still good
      description: >-
        The secret is in the form or in a Basic header. An exchange without one must have the
        subject token as its bearer token. `scope` and the token types are ignored.
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [grant_type]
              properties:
                grant_type:
                  enum: [client_credentials, "urn:ietf:params:oauth:grant-type:token-exchange"]
                client_id: {type: string}
                client_secret: {type: string}
                subject_token: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Token"}
        default: {$ref: "#/components/responses/OAuthFailure"}

  /management/v1/principals:
    get:
      operationId: listPrincipals
      summary: List the principals by name
      responses:
        "200": {$ref: "#/components/responses/Principals"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createPrincipal
      summary: Create a principal, and show its secret once
      description: >-
        A name has up to 128 letters, digits and `_.@-`, and starts with a letter or a digit.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Name"}
      responses:
        "200": {$ref: "#/components/responses/Login"}
        "409": {$ref: "#/components/responses/Taken"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/principals/{principal}:
    parameters: [{$ref: "#/components/parameters/Principal"}]
    get:
      operationId: loadPrincipal
      summary: Show a principal with its roles and its own grants
      responses:
        "200": {$ref: "#/components/responses/Principal"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: dropPrincipal
      summary: Drop a principal, and end its tokens
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/principals/{principal}/rotate:
    parameters: [{$ref: "#/components/parameters/Principal"}]
    post:
      operationId: rotateSecret
      summary: Replace a principal's secret
      description: >-
        The secret before it, and its tokens, work until the overlap ends. Any earlier one ends now.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Rotation"}
      responses:
        "200": {$ref: "#/components/responses/Login"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/roles:
    get:
      operationId: listRoles
      summary: List the roles by name
      responses:
        "200": {$ref: "#/components/responses/Roles"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createRole
      summary: Create a role
      description: >-
        A name has up to 256 bytes, without control characters or a space at either end.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Name"}
      responses:
        "200": {$ref: "#/components/responses/NewRole"}
        "409": {$ref: "#/components/responses/Taken"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/roles/{role}:
    parameters: [{$ref: "#/components/parameters/Role"}]
    get:
      operationId: loadRole
      summary: Show a role with its members and its grants
      responses:
        "200": {$ref: "#/components/responses/Role"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: dropRole
      summary: Drop a role
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/roles/{role}/add:
    parameters: [{$ref: "#/components/parameters/Role"}]
    post:
      operationId: addMember
      summary: Give a principal the role
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Member"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/roles/{role}/remove:
    parameters: [{$ref: "#/components/parameters/Role"}]
    post:
      operationId: removeMember
      summary: Take the role from a principal
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Member"}
      responses:
        "204": {$ref: "#/components/responses/Done"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/grants:
    get:
      operationId: listGrants
      summary: List the grants on all that the caller manages
      parameters: [{name: grantee, in: query, schema: {type: string}}]
      responses:
        "200": {$ref: "#/components/responses/Grants"}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: grant
      summary: Grant privileges; those that are there already stay
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Grants"}
      responses:
        "200": {$ref: "#/components/responses/Grants"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/grants/revoke:
    post:
      operationId: revoke
      summary: Revoke grants, also on dropped objects of that name
      description: >-
        The answer has those that were there. If none was, it is 404.
      parameters: [{$ref: "#/components/parameters/IdempotencyKey"}]
      requestBody: {$ref: "#/components/requestBodies/Grants"}
      responses:
        "200": {$ref: "#/components/responses/Grants"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/grants/explain:
    post:
      operationId: explain
      summary: Say why someone has a privilege, or lacks it
      description: >-
        Without a grantee it is about the caller, who needs no privilege for that.
      requestBody: {$ref: "#/components/requestBodies/Question"}
      responses:
        "200": {$ref: "#/components/responses/Explanation"}
        "404": {$ref: "#/components/responses/Absent"}
        default: {$ref: "#/components/responses/Failure"}

  /management/v1/routes:
    get:
      operationId: listRoutes
      summary: List every route with the privilege that it needs; any caller may
      responses:
        "200": {$ref: "#/components/responses/Routes"}
        default: {$ref: "#/components/responses/Failure"}

components:
  securitySchemes:
    Bearer: {type: http, scheme: bearer}

  parameters:
    Principal: {name: principal, in: path, required: true, schema: {type: string}}
    Role: {name: role, in: path, required: true, schema: {type: string}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A resend with the same key gets the first answer, but without any secret.
      schema: {type: string, format: uuid}

  requestBodies:
    Name:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [name]
            properties:
              name: {type: string}
    Rotation:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              overlap-seconds: {type: integer, minimum: 0, maximum: 31536000, default: 3600}
    Member:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [principal]
            properties:
              principal: {type: string}
    Grants:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [grantee, privileges, "on"]
            properties:
              grantee: {type: string, description: A principal or a role.}
              privileges: {type: array, minItems: 1, items: {$ref: "#/components/schemas/Privilege"}}
              "on": {$ref: "#/components/schemas/Object"}
    Question:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [privilege, "on"]
            properties:
              grantee: {type: string}
              privilege: {$ref: "#/components/schemas/Privilege"}
              "on": {$ref: "#/components/schemas/Object"}

  responses:
    Done: {description: Done.}
    Token:
      description: It works on every daemon.
      content:
        application/json:
          schema:
            type: object
            required: [access_token, token_type, expires_in, issued_token_type]
            additionalProperties: false
            properties:
              access_token: {type: string}
              token_type: {const: bearer}
              expires_in: {type: integer, description: Seconds.}
              issued_token_type: {const: "urn:ietf:params:oauth:token-type:access_token"}
    OAuthFailure:
      description: 400, bad input; 401, a bad secret or token; 429, one of many; 503, no database.
      content:
        application/json:
          schema:
            type: object
            required: [error, error_description]
            additionalProperties: false
            properties:
              error:
                enum: [invalid_request, invalid_client, invalid_grant, unsupported_grant_type,
                       temporarily_unavailable]
              error_description: {type: string}
    Login:
      description: An engine's credential is `client-id:client-secret`.
      content:
        application/json:
          schema:
            type: object
            required: [name, client-id]
            additionalProperties: false
            properties:
              name: {type: string}
              client-id: {type: string}
              client-secret: {type: string, description: Absent from the answer to a resend.}
              old-secret-until: {type: string, format: date-time}
    Principals:
      description: All principals.
      content:
        application/json:
          schema:
            type: object
            required: [principals]
            additionalProperties: false
            properties:
              principals: {type: array, items: {$ref: "#/components/schemas/Principal"}}
    Principal:
      description: The principal.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Principal"
            required: [grants]
    Roles:
      description: All roles.
      content:
        application/json:
          schema:
            type: object
            required: [roles]
            additionalProperties: false
            properties:
              roles: {type: array, items: {$ref: "#/components/schemas/Role"}}
    NewRole:
      description: The new role.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Role"
    Role:
      description: The role. Its members leave out external callers.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Role"
            required: [members, grants]
    Grants:
      description: The grants concerned.
      content:
        application/json:
          schema:
            type: object
            required: [grants]
            additionalProperties: false
            properties:
              grants: {$ref: "#/components/schemas/Grants"}
    Explanation:
      description: The grants on the object or above it.
      content:
        application/json:
          schema:
            type: object
            required: [grantee, roles, privilege, "on", allowed, because, other-grants]
            additionalProperties: false
            properties:
              grantee: {type: string}
              roles: {$ref: "#/components/schemas/Names"}
              privilege: {$ref: "#/components/schemas/Privilege"}
              "on": {$ref: "#/components/schemas/Object"}
              allowed: {type: boolean}
              because: {$ref: "#/components/schemas/Grants"}
              other-grants: {$ref: "#/components/schemas/Grants"}
    Routes:
      description: Every route of the daemon.
      content:
        application/json:
          schema:
            type: object
            required: [routes]
            additionalProperties: false
            properties:
              routes: {type: array, items: {$ref: "#/components/schemas/Route"}}
    Absent:
      description: What the request names does not exist, or the caller may not see it.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Taken:
      description: A principal or a role has the name.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Failure:
      description: 400, bad input; 401, no good token; 403, too few grants; 413, 429, 500 or 503.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  schemas:
    Error:
      type: object
      required: [error]
      additionalProperties: false
      properties:
        error:
          type: object
          required: [code, type, message]
          properties: {code: {type: integer}, type: {type: string}, message: {type: string}}
    Names: {type: array, items: {type: string}}
    Privilege: {enum: [read, write, create, manage]}
    Object:
      description: >-
        Without a kind, it is the table, view or namespace that has the name, and never a function.
        In a request, a namespace may also be given as its parent and a name.
      type: object
      additionalProperties: false
      properties:
        kind: {enum: [catalog, warehouse, namespace, table, view, function]}
        warehouse: {type: string, default: default}
        namespace: {$ref: "#/components/schemas/Names"}
        name: {type: string}
    Grants:
      type: array
      items:
        type: object
        required: [grantee, privilege, "on"]
        additionalProperties: false
        properties:
          grantee: {type: string}
          privilege: {$ref: "#/components/schemas/Privilege"}
          "on": {$ref: "#/components/schemas/Object"}
          dormant: {type: boolean, description: Its object is dropped. An undrop brings both back.}
    Principal:
      type: object
      required: [name, roles]
      additionalProperties: false
      properties:
        name: {type: string}
        roles: {$ref: "#/components/schemas/Names"}
        old-secret-until: {type: string, format: date-time}
        grants: {$ref: "#/components/schemas/Grants"}
    Role:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string}
        members: {$ref: "#/components/schemas/Names"}
        grants: {$ref: "#/components/schemas/Grants"}
    Route:
      type: object
      required: [method, path, privilege, "on"]
      additionalProperties: false
      properties:
        method: {type: string}
        path: {type: string}
        privilege: {enum: [none, see, read, write, create, manage]}
        "on": {enum: [catalog, warehouse, namespace, relation, each-object, any-caller, anyone]}
