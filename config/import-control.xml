<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Who may import whom, in main source. Whatever is not allowed here fails the build. -->
<import-control pkg="dev.baton">
  <allow pkg="java"/>
  <allow pkg="org.jspecify.annotations"/>
  <allow pkg="dev.baton" exact-match="true"/>
  <allow pkg="dev.baton.device"/>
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
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="windows">
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="gpu">
      <allow pkg="dev.baton.shims.gpu"/>
    </subpackage>
    <subpackage name="opencl">
      <allow pkg="org.jocl"/>
      <allow pkg="dev.baton.shims.opencl"/>
      <allow pkg="dev.baton.shims.gpu"/>
    </subpackage>
    <subpackage name="cuda">
      <allow pkg="jcuda"/>
      <allow pkg="com.sun.jna"/>
      <allow pkg="dev.baton.shims.gpu"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
  </subpackage>

  <subpackage name="runtime">
    <allow pkg="dev.baton.runtime.io"/>
    <subpackage name="io">
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="xml">
      <allow pkg="com.fasterxml.jackson"/>
      <allow pkg="javax.xml.stream"/>
    </subpackage>
    <subpackage name="client">
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.xml"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="checkpoint">
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="cache">
      <allow pkg="dev.baton.shims.os"/>
      <allow pkg="dev.baton.shims.gpu"/>
    </subpackage>
    <subpackage name="device">
      <allow pkg="dev.baton.runtime.cache"/>
      <allow pkg="dev.baton.runtime.checkpoint"/>
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.shims.os"/>
      <allow pkg="dev.baton.shims.gpu"/>
      <allow pkg="dev.baton.shims.opencl"/>
      <allow pkg="dev.baton.shims.cuda"/>
    </subpackage>
    <subpackage name="job">
      <allow pkg="dev.baton.runtime.checkpoint"/>
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.device"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="jobxml">
      <allow pkg="dev.baton.runtime.jobxml"/>
      <allow pkg="dev.baton.runtime.xml"/>
      <allow pkg="org.apache.commons.io"/>
    </subpackage>
    <subpackage name="kernel">
      <allow pkg="dev.baton.runtime.jobxml"/>
    </subpackage>
    <subpackage name="zip">
      <allow pkg="org.apache.commons"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="process">
      <allow pkg="dev.baton.runtime.process"/>
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.device"/>
      <allow pkg="dev.baton.runtime.jobxml"/>
      <allow pkg="dev.baton.runtime.zip"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="wrapper">
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.job"/>
      <allow pkg="dev.baton.runtime.jobxml"/>
      <allow pkg="dev.baton.runtime.kernel"/>
      <allow pkg="dev.baton.runtime.process"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="packaging">
      <allow pkg="dev.baton.runtime.packaging"/>
      <allow pkg="dev.baton.runtime.cache"/>
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.device"/>
      <allow pkg="dev.baton.runtime.jobxml"/>
      <allow pkg="dev.baton.runtime.process"/>
      <allow pkg="dev.baton.runtime.wrapper"/>
      <allow pkg="dev.baton.runtime.zip"/>
      <allow pkg="org.apache.commons"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="rehearsal">
      <allow pkg="dev.baton.runtime.packaging"/>
      <allow pkg="dev.baton.runtime.xml"/>
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.jobxml"/>
      <allow pkg="dev.baton.runtime.kernel"/>
      <allow pkg="dev.baton.testkit"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
    <subpackage name="commands">
      <allow pkg="dev.baton.runtime.checkpoint"/>
      <allow pkg="dev.baton.runtime.client"/>
      <allow pkg="dev.baton.runtime.device"/>
      <allow pkg="dev.baton.runtime.jobxml"/>
      <allow pkg="dev.baton.runtime.kernel"/>
      <allow pkg="dev.baton.runtime.packaging"/>
      <allow pkg="dev.baton.runtime.process"/>
      <allow pkg="dev.baton.runtime.rehearsal"/>
      <allow pkg="dev.baton.runtime.wrapper"/>
      <allow pkg="dev.baton.testkit"/>
      <allow pkg="picocli"/>
      <allow pkg="com.fasterxml.jackson"/>
      <allow pkg="dev.baton.shims.os"/>
    </subpackage>
  </subpackage>

  <subpackage name="testkit">
    <allow pkg="dev.baton.runtime.client"/>
    <allow pkg="dev.baton.runtime.device"/>
    <allow pkg="dev.baton.runtime.io"/>
    <allow pkg="net.jqwik.api"/>
    <allow pkg="dev.baton.shims.os"/>
  </subpackage>
</import-control>
