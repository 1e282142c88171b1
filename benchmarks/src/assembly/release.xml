<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>*.md</include>
        <include>LICENSE</include>
        <include>conf/**</include>
        <include>docs/**</include>
        <include>benchmarks/README.md</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../yarn-deadline-scheduler/src/main/resources/META-INF/licenses</directory>
      <outputDirectory>licenses/scheduler</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/src/assembly/licenses</directory>
      <outputDirectory>licenses/lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/licenses</directory>
      <outputDirectory>licenses/lib</outputDirectory>
    </fileSet>
  </fileSets>

  <dependencySets>
    <!-- The one jar to install stands by itself, where nobody has to look for it. -->
    <dependencySet>
      <outputDirectory/>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.yarndeadline:yarn-deadline-scheduler</include>
      </includes>
    </dependencySet>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <excludes>
        <exclude>org.yarndeadline:yarn-deadline-scheduler</exclude>
        <exclude>org.yarndeadline:mcf-solver</exclude>
        <exclude>com.google.ortools</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
