openapi: 3.1.0
info: {title: Pets, version: "1"}
servers: [{url: "http://127.0.0.1:1"}]
paths:
  /pets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: getPet, summary: Returns a pet., responses: {200: {description: The pet.}}}
    put: {operationId: feedPet, summary: Feeds a pet., responses: {200: {description: Done.}}}
    delete: {operationId: deletePet, summary: Deletes a pet., responses: {200: {description: Done.}}}
