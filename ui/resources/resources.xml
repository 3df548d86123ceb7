<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/riffle/workbench">
    <file>pages.css</file>
    <file>run-view.ui</file>
    <file>shortcuts.ui</file>
    <file>style.css</file>
    <file>workbench.ui</file>
  </gresource>
</gresources>
