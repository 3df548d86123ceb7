<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/riffle/examples">
    <file>examples.ini</file>
    <file>chunks-cured.json.gz</file>
    <file>chunks-slow.json.gz</file>
    <file>heap-cured.json.gz</file>
    <file>heap-slow.json.gz</file>
    <file>program-cured.json.gz</file>
    <file>program-slow.json.gz</file>
    <file>turns-cured.json.gz</file>
    <file>turns-slow.json.gz</file>
  </gresource>
</gresources>
