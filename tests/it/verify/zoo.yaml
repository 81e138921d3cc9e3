openapi: 3.1.0
info: { title: Zoo, version: "1" }
paths:
  /pens:
    get:
      operationId: listPens
      responses:
        "200":
          description: The pens
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Pen" } }
    post:
      operationId: createPen
      requestBody: { $ref: "#/components/requestBodies/Pen" }
      responses:
        "201": { $ref: "#/components/responses/Pen" }
  /pens/{pen_id}:
    parameters: [{ $ref: "#/components/parameters/Pen" }]
    get:
      operationId: getPen
      responses:
        "200": { $ref: "#/components/responses/Pen" }
        "404": { description: No such pen }
    patch:
      operationId: updatePen
      requestBody: { $ref: "#/components/requestBodies/Pen" }
      responses:
        "200": { $ref: "#/components/responses/Pen" }
    delete:
      operationId: deletePen
      responses:
        "204": { description: Gone }
  /pens/{pen_id}/animals:
    parameters: [{ $ref: "#/components/parameters/Pen" }]
    get:
      operationId: listAnimals
      parameters:
        - { name: cursor, in: query, schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, maximum: 50 } }
      responses:
        "200":
          description: A page of animals
          content:
            application/json:
              schema:
                type: object
                required: [data, next_cursor]
                properties:
                  data: { type: array, items: { $ref: "#/components/schemas/Animal" } }
                  next_cursor: { type: [string, "null"] }
    post:
      operationId: createAnimal
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Animal" }
      responses:
        "201":
          description: The animal
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Animal" }
        "409": { description: The pen is full }
  /pens/{pen_id}/animals/{animal_id}:
    parameters:
      - $ref: "#/components/parameters/Pen"
      - { name: animal_id, in: path, required: true, schema: { type: integer } }
    delete:
      operationId: deleteAnimal
      responses:
        "204": { description: Gone }
components:
  parameters:
    Pen: { name: pen_id, in: path, required: true, schema: { type: integer } }
  requestBodies:
    Pen:
      required: true
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Pen" }
  responses:
    Pen:
      description: The pen
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Pen" }
  schemas:
    Pen:
      type: object
      required: [id, name]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string, examples: [Savanna] }
        description: { type: string }
        climate: { type: string, enum: [dry, wet] }
    Animal:
      type: object
      required: [id, name, photo]
      properties:
        id: { type: integer, readOnly: true }
        name: { type: string }
        photo: { type: string, examples: ["https://photos.example.com/1.png"] }
