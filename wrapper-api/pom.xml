<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.baton</groupId>
    <artifactId>baton</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>wrapper-api</artifactId>
  <description>All that a science app imports.</description>


  <dependencies>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <!-- The rules are tested with the test kit's generators. The kit depends on this module, so they come as source. -->
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <useModulePath>false</useModulePath>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${baton.root}/wrapper-runtime/testkit/src/main/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>dev/baton/*.java</include>
                <include>dev/baton/device/**</include>
                <include>dev/baton/rules/**</include>
                <include>dev/baton/testkit/Generators.java</include>
              </testIncludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
