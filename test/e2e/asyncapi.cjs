// Prints each error that AsyncAPI's own parser finds in a document.
const fs = require('node:fs');
const { Parser } = require('@asyncapi/parser');
const { AvroSchemaParser } = require('@asyncapi/avro-schema-parser');

const parser = new Parser({ schemaParsers: [AvroSchemaParser()] });
parser.parse(fs.readFileSync(process.argv[2], 'utf8')).then(({ document, diagnostics }) => {
  for (const { severity, path, message } of diagnostics) {
    if (severity === 0) console.log(`${path.join('/')}: ${message}`);
  }
  if (!document) console.log('no document');
});
