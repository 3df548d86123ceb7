<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/riffle/workbench">
    <file>trace-view.css</file>
    <file>trace-view.ui</file>
  </gresource>
</gresources>
