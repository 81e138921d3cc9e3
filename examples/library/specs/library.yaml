openapi: 3.1.0
info: { title: Lending library, version: "1" }
servers:
  - url: http://127.0.0.1:8080
paths:
  /books:
    get:
      operationId: listBooks
      summary: List the books
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: One page of books.
          headers:
            Link: { schema: { type: string } }
          content:
            application/json:
              schema: { type: array, items: { $ref: book.yaml } }
    post:
      operationId: addBook
      summary: Add a book
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: book.yaml }
      responses:
        "201":
          description: The book, with its id.
          content:
            application/json:
              schema: { $ref: book.yaml }
  /books/{bookId}:
    delete:
      operationId: removeBook
      summary: Remove a book
      parameters:
        - { name: bookId, in: path, required: true, schema: { type: integer } }
      responses:
        "204": { description: It is gone. }
