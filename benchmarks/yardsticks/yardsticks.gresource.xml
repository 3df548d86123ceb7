<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/yardsticks">
    <file>bits.cl</file>
    <file>bytes.cl</file>
    <file>warpgroup.cl</file>
  </gresource>
</gresources>
