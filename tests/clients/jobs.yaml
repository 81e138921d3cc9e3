openapi: 3.1.0
info: { title: Jobs, version: "1" }
paths:
  /jobs/{seconds}:
    post:
      operationId: start
      summary: Start a job that takes this long
      parameters:
        - { name: seconds, in: path, required: true, schema: { type: integer } }
      responses:
        "202": { description: Accepted }
  /polls:
    get:
      operationId: polls
      summary: Count the polls so far
      responses:
        "200": { description: A number }
