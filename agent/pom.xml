<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>sluice-agent</artifactId>
  <name>Sluice agent</name>

  <properties>
    <jar.root>${project.build.directory}/jar-root</jar.root>
  </properties>

  <!-- Bundled libraries are optional, so a project that depends on the agent inherits none. -->
  <dependencies>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>${byte-buddy.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <finalName>sluice-agent</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>entry-point</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>8</release>
              <compileSourceRoots>${project.basedir}/src/main/java8</compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Lays the jar out as MANIFEST-notes.md describes. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <compositemapper id="hide-classes">
                  <firstmatchmapper>
                    <globmapper from="*.class" to="sluice-private/*.classdata"/>
                    <globmapper from="*" to="sluice-private/*"/>
                  </firstmatchmapper>
                </compositemapper>
                <patternset id="launcher"
                            includes="dev/sluice/boot/Premain.class dev/sluice/boot/PrivateLoader.class"/>
                <delete dir="${jar.root}"/>
                <copy todir="${jar.root}">
                  <fileset dir="${project.build.outputDirectory}">
                    <patternset refid="launcher"/>
                  </fileset>
                </copy>
                <copy todir="${jar.root}" includeEmptyDirs="false">
                  <fileset dir="${project.build.outputDirectory}">
                    <patternset>
                      <invert refid="launcher"/>
                    </patternset>
                  </fileset>
                  <mapper refid="hide-classes"/>
                </copy>
                <unzip dest="${jar.root}">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <name name="*.jar"/>
                  </restrict>
                  <patternset excludes="META-INF/** module-info.class"/>
                  <mapper refid="hide-classes"/>
                </unzip>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <classesDirectory>${jar.root}</classesDirectory>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
            <manifest>
              <addDefaultEntries>false</addDefaultEntries>
            </manifest>
            <manifestEntries>
              <Premain-Class>dev.sluice.boot.Premain</Premain-Class>
              <Can-Retransform-Classes>true</Can-Retransform-Classes>
              <Implementation-Title>Sluice</Implementation-Title>
              <Implementation-Version>${project.version}</Implementation-Version>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
