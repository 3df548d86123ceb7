<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/riffle/workbench/icons/scalable/apps">
    <file>local.riffle.Workbench.svg</file>
    <file>local.riffle.Workbench-symbolic.svg</file>
    <file>riffle-trace-symbolic.svg</file>
  </gresource>
</gresources>
