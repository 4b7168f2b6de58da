// Records what handlebars.js prints for each template in cases.json. To add a
// case, add its template there with any output, and run:
//
//	NODE_PATH=<a node_modules with handlebars 4.7> node record.cjs
const fs = require("node:fs");
const path = require("node:path");
const handlebars = require("handlebars");

const file = path.join(__dirname, "cases.json");
const recording = JSON.parse(fs.readFileSync(file, "utf8"));
recording.version = handlebars.VERSION;
for (const outputs of Object.values(recording.topics)) {
  for (const template of Object.keys(outputs)) {
    outputs[template] = handlebars.compile(template, { noEscape: true })(recording.values);
  }
}
fs.writeFileSync(file, JSON.stringify(recording, null, 2) + "\n");
