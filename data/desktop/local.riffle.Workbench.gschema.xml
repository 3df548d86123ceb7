<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <!-- What may name a file is a string of bytes, since a name need not be UTF-8. -->
  <schema id="local.riffle.Workbench" path="/local/riffle/Workbench/">
    <key name="format" type="i">
      <default>2</default>
      <summary>The version of the file that holds these settings</summary>
    </key>
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Whether the window is light or dark</summary>
    </key>
    <key name="width" type="i">
      <range min="1" max="8192"/>
      <default>1280</default>
      <summary>The window's width</summary>
    </key>
    <key name="height" type="i">
      <range min="1" max="8192"/>
      <default>720</default>
      <summary>The window's height</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="device" type="ay">
      <default>b''</default>
      <summary>The device of a window that opens empty, as --device takes it</summary>
    </key>
    <key name="link-quick" type="b">
      <default>true</default>
      <summary>Whether Link measures as riffle bench --quick does</summary>
    </key>
    <key name="compare-option" type="s">
      <default>'transfer'</default>
      <summary>The option of riffle match whose values Compare ranks</summary>
    </key>
    <key name="trace-command" type="ay">
      <default>b''</default>
      <summary>The last command that was traced</summary>
    </key>
    <key name="trace-folder" type="ay">
      <default>b''</default>
      <summary>The folder in which it ran</summary>
    </key>
    <key name="trace-environment" type="ay">
      <default>b''</default>
      <summary>The variables that were set for it</summary>
    </key>
    <key name="trace-contents" type="b">
      <default>false</default>
      <summary>Whether its transfers were hashed, as by riffle trace --contents</summary>
    </key>
    <key name="runs-size" type="i">
      <range min="0" max="1048576"/>
      <default>512</default>
      <summary>The MiB of disk that kept runs and recordings may take; with 0, no more are kept</summary>
    </key>
    <key name="recent" type="aay">
      <default>[]</default>
      <summary>Recent jobs and traces, as arguments of riffle-workbench, the newest first</summary>
    </key>
  </schema>
</schemalist>
