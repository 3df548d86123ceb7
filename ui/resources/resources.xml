<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/riffle/workbench">
    <file alias="gtk/help-overlay.ui">shortcuts.ui</file>
    <file>pages.css</file>
    <file>run-view.ui</file>
    <file>style.css</file>
    <file>workbench.ui</file>
  </gresource>
</gresources>
