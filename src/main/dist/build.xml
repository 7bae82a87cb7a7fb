<?xml version="1.0" encoding="UTF-8"?>
<!-- Makes the distribution from what Quarkus has packaged. `mvn package` runs it. -->
<project name="distribution" default="archive">
  <property name="tree" location="${project.build.directory}/tailrace"/>
  <property name="archive" location="${project.build.directory}/tailrace-${project.version}.tar.gz"/>

  <target name="tree">
    <delete dir="${tree}"/>
    <delete file="${archive}"/>
    <copy todir="${tree}/lib">
      <fileset dir="${project.build.directory}/quarkus-app"/>
    </copy>
    <copy file="src/main/dist/bin/tailrace" todir="${tree}/bin"/>
    <copy file="README.md" todir="${tree}"/>
    <copy file="docs/LICENSE" todir="${tree}"/>
    <chmod file="${tree}/bin/tailrace" perm="755"/>
  </target>

  <target name="archive" depends="tree" if="${tailrace.aot}">
    <exec executable="${tree}/bin/tailrace" failonerror="true" timeout="300000">
      <arg value="warm-up"/>
      <env key="JAVA_HOME" value="${java.home}"/>
      <env key="TAILRACE_JAVA_OPTS" value=""/>
    </exec>
    <!-- It keeps the jars' times, by which the cache knows them. -->
    <tar destfile="${archive}" compression="gzip" longfile="posix">
      <tarfileset dir="${tree}" prefix="tailrace-${project.version}" includes="bin/*" filemode="755"/>
      <tarfileset dir="${tree}" prefix="tailrace-${project.version}" excludes="bin/*"/>
    </tar>
  </target>
</project>
