openapi: 3.1.0
info: { title: Parcel depot, version: "1.0" }
paths:
  /parcels:
    get:
      operationId: listParcels
      tags: [parcels]
      summary: List parcels
      parameters:
        - { name: state, in: query, schema: { $ref: "#/components/schemas/State" } }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Parcel" } }
                  next_cursor: { type: [string, "null"] }
    post:
      operationId: createParcel
      tags: [parcels]
      summary: Send a parcel
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Parcel" }
      responses:
        "201": { $ref: "#/components/responses/Parcel" }
  /parcels/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      operationId: getParcel
      tags: [parcels]
      summary: Show a parcel
      responses:
        "200": { $ref: "#/components/responses/Parcel" }
    delete:
      operationId: deleteParcel
      tags: [parcels]
      summary: Cancel a parcel
      responses:
        "204": { description: Cancelled }
components:
  responses:
    Parcel:
      description: The parcel
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Parcel" }
  schemas:
    State: { type: string, enum: [waiting, delivered] }
    Parcel:
      type: object
      required: [to]
      properties:
        id: { type: string, readOnly: true }
        to: { type: string, description: The city that it goes to }
        grams: { type: integer, minimum: 1 }
        state: { $ref: "#/components/schemas/State", readOnly: true }
