<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tunewright-study">
    <comment>Tunewright study</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="tunewright"/>
    <glob pattern="*.tw"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
