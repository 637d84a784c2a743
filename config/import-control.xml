<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Who may import whom, in main source. Whatever is not allowed here fails the build. -->
<import-control pkg="dev.baton">
  <allow pkg="java"/>
  <allow pkg="org.jspecify.annotations"/>
  <allow pkg="dev.baton" exact-match="true"/>
  <allow pkg="dev.baton.device"/>
  <allow pkg="dev.baton.rules"/>
  <allow pkg="dev.baton.spi"/>

  <subpackage name="examples">
    <allow pkg="javax.imageio"/>
  </subpackage>

  <!-- The shims know nothing of BOINC, or of Baton's API. -->
  <subpackage name="shims" strategyOnMismatch="disallowed">
    <allow pkg="java"/>
    <allow pkg="org.jspecify.annotations"/>
    <subpackage name="os">
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.linux"/>
      <allow pkg="dev.baton.shims.windows"/>
    </subpackage>
    <subpackage name="linux">
      <allow pkg="dev.baton.shims.linux"/>
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="windows">
      <allow pkg="dev.baton.shims.windows"/>
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="gpu">
      <allow pkg="dev.baton.shims.gpu"/>
    </subpackage>
    <subpackage name="opencl">
      <allow pkg="org.jocl"/>
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.os"/>
      <allow pkg="dev.baton.shims.opencl"/>
      <allow pkg="dev.baton.shims.gpu"/>
    </subpackage>
    <subpackage name="cuda">
      <allow pkg="jcuda"/>
      <allow pkg="dev.baton.shims.cuda"/>
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.gpu"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
  </subpackage>

  <!-- Only the device code may touch a GPU API, and only the XML reader Jackson. -->
  <subpackage name="engine">
    <allow pkg="dev.baton.engine.io"/>
    <allow pkg="dev.baton.shims.os"/>
    <subpackage name="xml">
      <allow pkg="com.fasterxml.jackson"/>
      <allow pkg="javax.xml.stream"/>
    </subpackage>
    <subpackage name="client">
      <allow pkg="dev.baton.engine.client"/>
      <allow pkg="dev.baton.engine.xml"/>
    </subpackage>
    <subpackage name="checkpoint">
      <allow pkg="dev.baton.engine.checkpoint"/>
    </subpackage>
    <subpackage name="cache">
      <allow pkg="dev.baton.shims.gpu"/>
    </subpackage>
    <subpackage name="device">
      <allow pkg="dev.baton.engine.cache"/>
      <allow pkg="dev.baton.engine.checkpoint"/>
      <allow pkg="dev.baton.engine.client"/>
      <allow pkg="dev.baton.engine.device"/>
      <allow pkg="dev.baton.shims.gpu"/>
      <allow pkg="dev.baton.shims.opencl"/>
      <allow pkg="dev.baton.shims.cuda"/>
    </subpackage>
    <subpackage name="job">
      <allow pkg="dev.baton.engine.checkpoint"/>
      <allow pkg="dev.baton.engine.client"/>
      <allow pkg="dev.baton.engine.device"/>
      <allow pkg="dev.baton.engine.job"/>
    </subpackage>
  </subpackage>

  <!-- A kernel task is a client of the public API, as any app is. -->
  <subpackage name="wrapper">
    <allow pkg="dev.baton.engine.io"/>
    <subpackage name="jobxml">
      <allow pkg="dev.baton.wrapper.jobxml"/>
      <allow pkg="dev.baton.engine.xml"/>
      <allow pkg="org.apache.commons.io"/>
    </subpackage>
    <subpackage name="kernel">
      <allow pkg="dev.baton.wrapper.jobxml"/>
      <allow pkg="dev.baton.wrapper.kernel"/>
    </subpackage>
    <subpackage name="zip">
      <allow pkg="dev.baton.wrapper.zip"/>
      <allow pkg="org.apache.commons"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="process">
      <allow pkg="dev.baton.wrapper.zip"/>
      <allow pkg="dev.baton.wrapper.process"/>
      <allow pkg="dev.baton.wrapper.jobxml"/>
      <allow pkg="dev.baton.engine.client"/>
      <allow pkg="dev.baton.engine.device"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="recovery">
      <allow pkg="dev.baton.wrapper.recovery"/>
      <allow class="dev.baton.engine.cache.FlatSource"/>
      <allow pkg="dev.baton.wrapper.process"/>
      <allow pkg="dev.baton.wrapper.jobxml"/>
      <allow pkg="dev.baton.wrapper.zip"/>
      <allow pkg="dev.baton.engine.client"/>
      <allow pkg="dev.baton.engine.device"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="run">
      <allow pkg="dev.baton.wrapper"/>
      <allow pkg="dev.baton.engine.client"/>
      <allow pkg="dev.baton.engine.job"/>
      <allow pkg="dev.baton.engine.xml"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
  </subpackage>

  <!-- The test kit knows the protocol, but nothing of the wrapper or of how a job runs. -->
  <subpackage name="testkit">
    <allow pkg="dev.baton.testkit"/>
    <allow pkg="dev.baton.engine.io"/>
    <allow pkg="dev.baton.engine.client"/>
    <allow pkg="dev.baton.engine.device"/>
    <allow pkg="dev.baton.engine.xml"/>
    <allow pkg="dev.baton.shims.os"/>
    <allow pkg="net.jqwik.api"/>
  </subpackage>

  <!-- Nothing depends on the tool. -->
  <subpackage name="tool">
    <allow pkg="dev.baton.engine"/>
    <allow pkg="dev.baton.wrapper"/>
    <allow pkg="dev.baton.shims.os"/>
    <subpackage name="packaging">
      <allow pkg="dev.baton.tool.packaging"/>
      <allow pkg="dev.baton.tool.ptx"/>
      <allow pkg="org.apache.commons"/>
    </subpackage>
    <subpackage name="ptx">
      <allow pkg="dev.baton.tool.ptx"/>
      <allow pkg="dev.baton.shims.gpu"/>
      <allow pkg="dev.baton.shims.cuda"/>
    </subpackage>
    <subpackage name="compare">
      <allow pkg="dev.baton.tool.compare"/>
      <allow class="dev.baton.tool.packaging.ServerXml"/>
      <allow pkg="org.apache.commons"/>
    </subpackage>
    <subpackage name="deploy">
      <allow pkg="dev.baton.tool.compare"/>
      <allow pkg="dev.baton.tool.deploy"/>
      <allow pkg="dev.baton.tool.packaging"/>
      <allow class="dev.baton.tool.rehearsal.Measurements"/>
      <allow pkg="org.apache.commons"/>
    </subpackage>
    <subpackage name="rehearsal">
      <allow pkg="dev.baton.tool.compare"/>
      <allow pkg="dev.baton.tool.packaging"/>
      <allow pkg="dev.baton.tool.rehearsal"/>
      <allow pkg="dev.baton.testkit"/>
    </subpackage>
    <subpackage name="commands">
      <allow pkg="dev.baton.tool"/>
      <allow pkg="dev.baton.testkit"/>
      <allow pkg="picocli"/>
      <allow pkg="com.fasterxml.jackson"/>
    </subpackage>
  </subpackage>
</import-control>
