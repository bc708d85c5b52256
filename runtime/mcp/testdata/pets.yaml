openapi: 3.0.3
info: {title: Pets, version: "1"}
servers: [{url: "http://127.0.0.1:1"}]
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer, minimum: 1}}]
    get:
      operationId: getPet
      summary: Returns a pet.
      responses:
        "200":
          description: The pet.
          content:
            application/json:
              schema: {type: object, required: [name], properties: {name: {type: string}}}
    delete:
      operationId: deletePet
      summary: Removes a pet.
      responses: {"204": {description: Gone.}}
