# Names, texts and shapes that a careless generator turns into Rust that does not compile.
openapi: 3.1.0
info:
  title: "*/ Awkward \"names\" \u202e"
  version: "1"
servers:
  - url: http://127.0.0.1:9
paths:
  /keywords/{type}:
    post:
      operationId: new
      tags: [mod]
      summary: "```"
      description: "Runs nothing.\n\n```\npanic!()\n```\n\n    panic!()\n"
      parameters:
        - { name: type, in: path, required: true, schema: { type: string }, description: "~~~\npanic!()" }
        - { name: self, in: query, required: true, schema: { type: integer }, description: "/ <b> [x] \r y" }
        - { name: crate, in: query, schema: { type: [boolean, "null"] } }
        - { name: gen, in: query, schema: { type: number } }
        - { name: 2fa, in: query, schema: { type: string }, description: "- a list\ngoes on" }
        - { name: userId, in: query, schema: { type: string } }
        - { name: user_id, in: query, schema: { type: string } }
        - { name: UserID, in: header, schema: { type: string } }
        - name: sort
          in: query
          required: true
          schema:
            enum: ["", "+1", "-1", "1", "1.0", "10", a, A, Self, unlisted, "*", "\"\\", "名前", "\u202e"]
      responses:
        "204": { description: Done. }
  /prelude:
    put:
      operationId: Option
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [option, some, none]
              properties:
                option: { $ref: "#/components/schemas/Option" }
                some: { $ref: "#/components/schemas/Some" }
                none: { $ref: "#/components/schemas/None" }
                string: { $ref: "#/components/schemas/String" }
                itself: { $ref: "#/components/schemas/Self" }
                upper: { $ref: "#/components/schemas/Pet" }
                lower: { $ref: "#/components/schemas/pet" }
                digit: { $ref: "#/components/schemas/3D" }
                anything: {}
            example:
              option: { extra: a, unlisted: null, other: [1] }
              some: { "": 1, "_": 2, "$ref": x, "@type": y }
              none: only
              anything: null
      responses:
        "200":
          description: A result.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Result" }
        "202": { description: Later. }
  /cycles:
    post:
      operationId: match
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                node: { $ref: "#/components/schemas/Node" }
                nest: { $ref: "#/components/schemas/Nest" }
                tree: { $ref: "#/components/schemas/Tree" }
                formula: { $ref: "#/components/schemas/Formula" }
            example:
              node: { next: { next: { children: [{}] } } }
              nest: [[], [[]]]
              tree: [{ branches: [{}] }]
              formula: { negated: { negated: 2 } }
      responses:
        "200":
          description: A picture.
          content:
            image/png: {}
  /unions:
    post:
      operationId: unions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [animals]
              properties:
                animals: { type: array, items: { $ref: "#/components/schemas/Animal" } }
                favourite: { $ref: "#/components/schemas/Cat" }
                size: { type: [integer, string, "null"] }
                count: { type: integer, format: uint64 }
                payment:
                  oneOf:
                    - { type: string }
                    - type: object
                      required: [by]
                      properties: { by: { const: card }, last4: { type: string } }
                    - type: object
                      required: [by]
                      properties: { by: { const: cash } }
            example:
              animals: [{ kind: cat, lives: 9 }, { kind: dog, tricks: [sit] }]
              favourite: { kind: cat }
              size: null
              count: 18446744073709551615
              payment: { by: cash }
      responses:
        "200":
          description: Text.
          content:
            text/plain: {}
components:
  schemas:
    Option:
      type: object
      description: "```rust\npanic!()\n```"
      properties:
        extra: { type: string }
        unlisted: { type: [string, "null"] }
    Some:
      type: object
      required: [""]
      properties:
        "": { type: integer }
        _: { type: integer }
        "@type": { type: string }
    None: { type: string, enum: [only] }
    String: { type: object, additionalProperties: { type: string } }
    Self: { type: object, properties: { Self: { enum: [self, super] } } }
    Result: { type: object, properties: { ok: { $ref: "#/components/schemas/Ok" } } }
    Ok: { type: object, properties: { value: { type: number } } }
    Pet: { type: object, properties: { a: { type: string } } }
    pet: { type: object, properties: { b: { type: string } } }
    3D: { type: object, properties: { "1": { type: string } }, required: ["1"] }
    Node:
      type: object
      properties:
        next: { $ref: "#/components/schemas/Node" }
        children: { type: array, items: { $ref: "#/components/schemas/Node" } }
    Nest: { type: array, items: { $ref: "#/components/schemas/Nest" } }
    Tree:
      type: array
      items: { type: object, properties: { branches: { $ref: "#/components/schemas/Tree" } } }
    Formula:
      anyOf:
        - { type: number }
        - type: object
          required: [negated]
          properties: { negated: { $ref: "#/components/schemas/Formula" } }
    Animal:
      oneOf: [{ $ref: "#/components/schemas/Cat" }, { $ref: "#/components/schemas/Dog" }]
      discriminator:
        propertyName: kind
        mapping: { cat: "#/components/schemas/Cat", dog: "#/components/schemas/Dog" }
    Cat:
      type: object
      required: [kind]
      properties: { kind: { const: cat }, lives: { type: integer } }
    Dog:
      type: object
      required: [kind]
      properties: { kind: { type: string }, tricks: { type: array, items: { type: string } } }
