<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{.Origin}}/</loc></url>
<url><loc>{{.Origin}}/seeds/</loc></url>
<url><loc>{{.Origin}}/about/</loc></url>
<url><loc>{{.Origin}}/contact/</loc></url>
<url><loc>{{.Origin}}/spring-offer/</loc></url>
<url><loc>{{.Origin}}/cart/</loc></url>
{{if .IsSecondNight}}<url><loc>{{.Origin}}/delivery/</loc></url>{{end}}
</urlset>
